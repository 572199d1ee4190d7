//! The checks with which a JVM links the application's symbolic references (JVMS 5.4.3, 5.4.4 and 6.5).
//!
//! A jar may name classes that are absent, or that have changed since it was compiled, and still run well as long
//! as those instructions do not. So each fault found here says what a JVM would throw for it. The class library and
//! the runtime are not checked: what they lack is an error in the build.

use cortado_classfile::{AccessFlags, Constant, FieldType, HandleKind, Instruction, InvokeKind, MemberRef};

use super::{ClassId, Helper, MethodId, Provider, Source, World, parse_method_type};
use crate::error::{Problem, Result};

const STALE: &str = "the caller was compiled against another version of that class";

/// Their methods take any descriptor (JVMS 2.9.3).
const SIGNATURE_POLYMORPHIC: [&str; 2] = ["java/lang/invoke/MethodHandle", "java/lang/invoke/VarHandle"];

/// Older classes may assign their final fields outside of initialisers.
const FIRST_VERSION_WITH_STRICT_FINALS: u16 = 53;

impl World {
    /// Resolves what an instruction of the application's method `user` names.
    pub(crate) fn link_instruction(&mut self, user: MethodId, instruction: &Instruction) -> Result<()> {
        let from = self[user].class;
        match instruction {
            Instruction::GetStatic(member) => self.link_field(user, member, HandleKind::GetStatic),
            Instruction::PutStatic(member) => self.link_field(user, member, HandleKind::PutStatic),
            Instruction::GetField(member) => self.link_field(user, member, HandleKind::GetField),
            Instruction::PutField(member) => self.link_field(user, member, HandleKind::PutField),
            Instruction::Invoke(kind, member) => self.link_method(from, member, *kind),
            Instruction::New(name) => self.link_new(from, name),
            Instruction::NewArray(component) => {
                self.class_of_type(component).and_then(|class| self.check_class_access(from, class))
            }
            Instruction::NewMultiArray(name, _) | Instruction::CheckCast(name) | Instruction::InstanceOf(name) => {
                self.link_class(from, name).map(drop)
            }
            Instruction::Constant(constant) => self.link_constant(user, constant),
            Instruction::InvokeDynamic(site) => {
                let file = self[from].file.clone().expect("bytecode comes from a class file");
                let arguments = &file.bootstrap_methods[usize::from(site.bootstrap)].arguments;
                self.link_method_type(&site.descriptor)?;
                arguments.iter().try_for_each(|argument| self.link_constant(user, argument))
            }
            _ => Ok(()),
        }
    }

    /// Whether a problem is only that a class is missing, which the program may yet load. The library's cannot be.
    pub(crate) fn may_come_later(&self, problem: &Problem) -> bool {
        self.loads_classes
            && matches!(problem.thrown(), Some((Helper::MISSING_CLASS, name)) if !name.starts_with("java/"))
    }

    fn link_constant(&mut self, user: MethodId, constant: &Constant) -> Result<()> {
        let from = self[user].class;
        match constant {
            Constant::Class(name) => self.link_class(from, name).map(drop),
            Constant::MethodType(descriptor) => self.link_method_type(descriptor),
            Constant::MethodHandle(handle) => match handle.kind {
                HandleKind::InvokeVirtual => self.link_method(from, &handle.member, InvokeKind::Virtual),
                HandleKind::InvokeInterface => self.link_method(from, &handle.member, InvokeKind::Interface),
                HandleKind::InvokeStatic => self.link_method(from, &handle.member, InvokeKind::Static),
                HandleKind::InvokeSpecial | HandleKind::NewInvokeSpecial => {
                    self.link_method(from, &handle.member, InvokeKind::Special)
                }
                access => self.link_field(user, &handle.member, access),
            },
            _ => Ok(()),
        }
    }

    fn link_method_type(&mut self, descriptor: &str) -> Result<()> {
        let ty = parse_method_type(descriptor)?;
        ty.parameters.iter().chain(&ty.result).try_for_each(|ty| self.class_of_type(ty).map(drop))
    }

    fn link_class(&mut self, from: ClassId, name: &str) -> Result<ClassId> {
        // If the elements' class is missing, the error names the array's.
        let element = name.trim_start_matches('[').strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
        let class = self.class(name).map_err(|problem| match problem.thrown() {
            Some((Helper::MISSING_CLASS, missing)) if Some(missing) == element => {
                problem.throws(Helper::MISSING_CLASS, name)
            }
            _ => problem,
        })?;
        self.check_class_access(from, class).map(|()| class)
    }

    fn link_new(&mut self, from: ClassId, name: &str) -> Result<()> {
        let class = self.link_class(from, name)?;
        if self[class].access.is_abstract() || self[class].access.is_interface() {
            let name = self[class].java_name();
            let problem = Problem::new(format!("the abstract class `{name}` is instantiated"));
            return Err(problem.help(STALE).throws(Helper::ABSTRACT_CLASS, name));
        }
        self.link(class)
    }

    fn link_field(&mut self, user: MethodId, member: &MemberRef, action: HandleKind) -> Result<()> {
        let from = self[user].class;
        let named = self.link_class(from, &member.class)?;
        let field = self.resolve_field(member);
        let field = field.map_err(|problem| self.absent(named, problem, Helper::MISSING_FIELD, &member.name))?;
        let (holder, access) = (self[field].class, self[field].access);
        let name = |world: &Self| format!("{}.{}", world[holder].java_name(), member.name);
        if !self.can_access(from, named, holder, access) {
            return Err(self.inaccessible(from, access, "field", &name(self)));
        }
        if access.is_static() != matches!(action, HandleKind::GetStatic | HandleKind::PutStatic) {
            return Err(changed_kind(access, "field", &name(self)));
        }
        let initializer = if access.is_static() { "<clinit>" } else { "<init>" };
        let version = self[from].file.as_ref().map_or(0, |file| file.version.major);
        let may_assign =
            holder == from && (&*self[user].name == initializer || version < FIRST_VERSION_WITH_STRICT_FINALS);
        if matches!(action, HandleKind::PutField | HandleKind::PutStatic) && access.is_final() && !may_assign {
            let message = format!("Update to final field {} attempted from {}", name(self), self.method_name(user));
            let problem = Problem::new(format!("the final field `{}` is assigned", name(self)));
            return Err(problem.help(STALE).throws(Helper::ILLEGAL_ACCESS, message));
        }
        if access.is_static() { self.link(holder) } else { Ok(()) }
    }

    fn link_method(&mut self, from: ClassId, member: &MemberRef, kind: InvokeKind) -> Result<()> {
        if SIGNATURE_POLYMORPHIC.contains(&&*member.class) {
            return Ok(());
        }
        let named = self.link_class(from, &member.class)?;
        if self[named].access.is_interface() != member.in_interface {
            let (found, wanted) = if member.in_interface { ("class", "interface") } else { ("interface", "class") };
            let name = self[named].java_name();
            let problem = Problem::new(format!("the {found} `{name}` is used as if it were not one")).help(STALE);
            let message = format!("Found {found} {name}, but {wanted} was expected");
            return Err(problem.throws(Helper::INCOMPATIBLE_CHANGE, message));
        }
        let resolved = self.resolve_method(member);
        let (_, method) =
            resolved.map_err(|problem| self.absent(named, problem, Helper::MISSING_METHOD, &declaration(member)))?;
        let (holder, access) = (self[method].class, self[method].access);
        // A patch need not repeat the access of what it replaces, and the `clone` of an array is public.
        let is_patched = matches!(&self[method].source, Source::File(file, _) if file.name != self[holder].name);
        let is_array_clone = self[named].elements().is_some() && &*member.name == "clone";
        if !is_patched && !is_array_clone && !self.can_access(from, named, holder, access) {
            return Err(self.inaccessible(from, access, "method", &declaration(member)));
        }
        if access.is_static() != (kind == InvokeKind::Static) {
            return Err(changed_kind(access, "method", &declaration(member)));
        }
        if kind == InvokeKind::Special && access.is_abstract() && self.select_special(from, named, method).is_none() {
            let problem = Problem::new(format!("the abstract method `{}` is called", self.method_name(method)));
            return Err(problem.help(STALE).throws(Helper::ABSTRACT_CALL, declaration(member)));
        }
        if access.is_static() { self.link(holder) } else { Ok(()) }
    }

    /// A body for `super.method()` that lies between the caller and the class that the call names.
    fn select_special(&self, from: ClassId, named: ClassId, resolved: MethodId) -> Option<MethodId> {
        let parent = self[from].superclass.filter(|&parent| self.lineage(parent).any(|class| class == named))?;
        let found = self.find_method(parent, &self[resolved].name, &self[resolved].descriptor);
        found.filter(|&method| !self[method].access.is_abstract())
    }

    /// The runtime's own versions of library classes lack members that a JVM would find.
    fn absent(&self, class: ClassId, problem: Problem, helper: Helper, message: &str) -> Problem {
        let is_replaced = self.lineage(class).any(|class| self[class].provider == Provider::Runtime);
        if is_replaced { problem } else { problem.throws(helper, message) }
    }

    fn check_class_access(&self, from: ClassId, class: ClassId) -> Result<()> {
        if let Some((component, _)) = self[class].elements() {
            return self.check_class_access(from, component);
        }
        if self[class].access.is_public() || self.share_package(from, class) {
            return Ok(());
        }
        let (user, name) = (self[from].java_name(), self[class].java_name());
        let problem = Problem::new(format!("the class `{name}` is not public")).help(STALE);
        Err(problem.throws(Helper::ILLEGAL_ACCESS, format!("failed to access class {name} from class {user}")))
    }

    /// Whether code in `from` may use a member that `holder` declares, through a reference that names `named`.
    fn can_access(&mut self, from: ClassId, named: ClassId, holder: ClassId, access: AccessFlags) -> bool {
        if access.is_public() || from == holder {
            return true;
        }
        if access.is_private() {
            return self.nest_host(from) == self.nest_host(holder);
        }
        let is_related = access.is_static() || self.is_subtype(named, from) || self.is_subtype(from, named);
        self.share_package(from, holder) || access.is_protected() && self.is_subtype(from, holder) && is_related
    }

    fn share_package(&self, one: ClassId, other: ClassId) -> bool {
        self[one].provider == self[other].provider && self[one].package() == self[other].package()
    }

    /// A class whose claim to a nest the host does not confirm is its own host.
    fn nest_host(&mut self, class: ClassId) -> ClassId {
        let claimed = self[class].file.as_ref().and_then(|file| file.nest_host.clone());
        let host = claimed.and_then(|name| self.class(&name).ok()).filter(|&host| self.share_package(host, class));
        let confirms =
            |&host: &ClassId| self[host].file.iter().any(|file| file.nest_members.contains(&self[class].name));
        host.filter(confirms).unwrap_or(class)
    }

    fn inaccessible(&self, from: ClassId, access: AccessFlags, kind: &str, member: &str) -> Problem {
        let level = match access {
            _ if access.is_private() => "private ",
            _ if access.is_protected() => "protected ",
            _ => "",
        };
        let (user, quoted) = (self[from].java_name(), member.trim_matches('\''));
        let problem = Problem::new(format!("`{user}` has no access to the {level}{kind} `{quoted}`")).help(STALE);
        problem.throws(Helper::ILLEGAL_ACCESS, format!("class {user} tried to access {level}{kind} {member}"))
    }
}

fn changed_kind(access: AccessFlags, kind: &str, member: &str) -> Problem {
    let (found, wanted) = if access.is_static() { ("static", "non-static") } else { ("non-static", "static") };
    let problem = Problem::new(format!("the {found} {kind} `{}` is used as a {wanted} one", member.trim_matches('\'')));
    problem.help(STALE).throws(Helper::INCOMPATIBLE_CHANGE, format!("Expected {wanted} {kind} {member}"))
}

/// A method as the JVM's messages give it: `'int a.B.count(java.lang.String[])'`.
fn declaration(member: &MemberRef) -> String {
    let Ok(ty) = parse_method_type(&member.descriptor) else { return member.name.to_string() };
    let parameters: Vec<_> = ty.parameters.iter().map(FieldType::java_name).collect();
    let result = ty.result.as_ref().map_or("void".to_owned(), FieldType::java_name);
    format!("'{result} {}.{}({})'", member.class.replace('/', "."), member.name, parameters.join(", "))
}

//! The tables and the calls by which a module's code reaches methods in other images, and theirs reaches its own.

use cortado_ir::{Data, Op, Pointer, Symbol, Type, Value};

use super::Translator;
use super::method::MethodTranslator;
use crate::error::{Problem, Result};
use crate::reach::Receivers;
use crate::world::{ClassId, Helper, MethodId, Provider};

impl Translator<'_> {
    /// A number that only this module has. It is not 0.
    pub(super) fn home(&self) -> i32 {
        self.reach.extension().map_or(0, |extension| (extension.fingerprint >> 32) as i32 | 1)
    }

    /// The hash table of the methods that calls are seen to need of a foreign class, if code is for speed.
    pub(super) fn shortcuts(&mut self, class: ClassId) -> Result<Option<Symbol>> {
        let (reach, layout) = (self.reach, self.world.layout);
        let Some(extension) = reach.extension().filter(|_| reach.is_for_speed()) else { return Ok(None) };
        // The module's own calls on the library's classes seldom get so far.
        let is_wanted = |key| self.world[class].provider == Provider::Application || extension.base_keys.contains(key);
        let published = extension.published.range((class, 0)..=(class, u32::MAX));
        let methods: Vec<_> = published.filter(|((_, key), _)| is_wanted(key)).collect();
        if methods.is_empty() {
            return Ok(None);
        }
        let (word, count) = (layout.word_bytes(), (methods.len() as u32 + 1).next_power_of_two());
        let (mask, mut data) =
            ((count - 1) * 2 * word, Data::constant(vec![0; ((count + 1) * 2 * word) as usize], word));
        layout.write(&mut data.bytes[..4], mask.into());
        for (&(_, key), &target) in methods {
            let mut places = (0..count).map(|probe| (key.wrapping_add(probe * 2 * word) & mask) + 2 * word);
            let is_free = |place: &u32| data.pointers.iter().all(|pointer| pointer.offset != place + word);
            let place = places.find(is_free).expect("the table has room");
            layout.write(&mut data.bytes[place as usize..][..4], key.into());
            data.pointers.push(Pointer { offset: place + word, target: self.function(target)?, addend: 0 });
        }
        data.pointers.sort_by_key(|pointer| pointer.offset);
        let symbol = self.module.declare_data(&format!("{}.shortcuts#", self.world[class].java_name()));
        self.module.data.insert(symbol, data);
        Ok(Some(symbol))
    }

    /// Provides for a call of `method` on a class that the base has instances of.
    pub(super) fn add_private_method(
        &mut self,
        class: ClassId,
        method: MethodId,
        target: Option<MethodId>,
    ) -> Result<()> {
        let world = self.world;
        let holder = target.map(|target| world[target].class).filter(|&holder| !world[holder].access.is_interface());
        let code = self.function(target.unwrap_or_else(|| world.helper(Helper::ABSTRACT_METHOD)))?;
        let old = self.links.private_methods.insert((holder.unwrap_or(class), self.reach.method_key(method)), code);
        match old.filter(|&old| old != code) {
            Some(_) => Err(Problem::new(format!("`{}` has the same key as another method", world.method_name(method)))),
            None => Ok(()),
        }
    }

    /// For a call on the base's classes: the least of their numbers, a byte for each number from that on, and the table
    /// of methods that those index. `None` if they have too many methods.
    pub(super) fn native_table(&mut self, receivers: &Receivers) -> Result<Option<(u16, Symbol, Symbol)>> {
        let mut numbered: Vec<_> =
            receivers.iter().map(|&(class, target)| (self.numbering.number(class), target)).collect();
        numbered.sort_unstable();
        let (first, mut indices, mut targets) = (numbered[0].0, Vec::new(), Vec::new());
        for (number, target) in numbered {
            let target = Some(target.unwrap_or_else(|| self.world.helper(Helper::ABSTRACT_METHOD)));
            let index = targets.iter().position(|&known| known == target).unwrap_or(targets.len());
            targets.extend((index == targets.len()).then_some(target));
            let Ok(index) = u8::try_from(index) else { return Ok(None) };
            indices.resize(usize::from(number - first), 0);
            indices.push(index);
        }
        let methods = match self.links.method_tables.get(&targets) {
            Some(&known) => known,
            None => self.code_table(&targets)?,
        };
        self.links.method_tables.insert(targets, methods);
        Ok(Some((first, self.table(indices), methods)))
    }
}

impl MethodTranslator<'_, '_> {
    /// Calls a function of another image through its address, if it is one. The optimiser then expects the call to come
    /// back into the module, and keeps a stack check on the way.
    pub(super) fn call_import(
        &mut self,
        method: MethodId,
        callee: Symbol,
        arguments: &[Value],
        result: Option<Type>,
    ) -> Option<Option<Value>> {
        let (reach, word) = (self.program.reach, self.program.world.layout.word());
        reach.extension().filter(|_| !reach.methods.contains_key(&method))?;
        let (declaration, marks) = (&self.program.module.symbols[callee], &self.program.world[method].marks);
        let is_plain = marks.binding.is_none() && marks.checks_stack() && !declaration.attributes.cold;
        let code = match self.program.links.linkage.in_base.get(&callee) {
            Some(&address) if is_plain => self.builder.constant(word, word.wrap(address.cast_signed())),
            None if declaration.signature().is_none() => self.builder.address(word, callee),
            _ => return None,
        };
        Some(self.builder.append(Op::CallIndirect, &[&[code], arguments].concat(), result.as_slice()).first().copied())
    }
}

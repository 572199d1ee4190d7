//! Finds a target's C library and gcc's libraries where Debian's packages put them.

use std::hash::{DefaultHasher, Hash};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fmt, fs};

use super::files::{Contents, File, Loader};
use crate::linker::{Archive, Cpu, Format};
use crate::targets::{self, Target};
use crate::toolkit::object;
use crate::{Error, Fault};

/// One of Debian's ports.
struct Port {
    target: &'static str,
    /// What its gcc is called after.
    triple: &'static str,
    /// The folder under `/usr/lib` on a system of its own.
    multiarch: &'static str,
    /// The name in its packages.
    architecture: &'static str,
    loader: &'static str,
}

const fn port([target, triple, architecture, loader]: [&'static str; 4]) -> Port {
    Port { target, triple, multiarch: triple, architecture, loader }
}

const PORTS: [Port; 7] = [
    port(["x86_64-linux", "x86_64-linux-gnu", "amd64", "/lib64/ld-linux-x86-64.so.2"]),
    Port { multiarch: "i386-linux-gnu", ..port(["i686-linux", "i686-linux-gnu", "i386", "/lib/ld-linux.so.2"]) },
    port(["armv5-linux", "arm-linux-gnueabi", "armel", "/lib/ld-linux.so.3"]),
    port(["armv7-linux", "arm-linux-gnueabihf", "armhf", "/lib/ld-linux-armhf.so.3"]),
    port(["powerpc-linux", "powerpc-linux-gnu", "powerpc", "/lib/ld.so.1"]),
    port(["mips-linux", "mips-linux-gnu", "mips", "/lib/ld.so.1"]),
    port(["mipsel-linux", "mipsel-linux-gnu", "mipsel", "/lib/ld.so.1"]),
];

/// A CPU that cannot run the A32 code of its port's libgcc, the folder of a gcc that suits it, and the variant there.
const BARE_ARM: (&str, &str, &str) = ("cortex-m3", "usr/lib/gcc/arm-none-eabi", "thumb/v7-m/nofp");

/// In the order in which they are searched. Only the last must be there.
const STATIC_LIBRARIES: [&str; 5] = ["libstdc++.a", "libm.a", "libgcc.a", "libgcc_eh.a", "libc.a"];
const SHARED_LIBRARIES: [&str; 5] = ["libstdc++.so", "libm.so", "libgcc.a", "libgcc_s.so", "libc.so"];

/// What this machine has installed for a target. Files are read when they are first needed.
pub(in crate::toolkit) struct System {
    pub(in crate::toolkit) format: Format,
    pub(in crate::toolkit) cpu: Cpu,
    pub(super) is_native: bool,
    is_host: bool,
    port: Option<&'static Port>,
    sysroot: Option<PathBuf>,
    /// The C library's folder.
    libc: Option<PathBuf>,
    /// The other folders that have the target's libraries.
    others: Vec<PathBuf>,
    /// The folder of libgcc, for the latest gcc.
    gcc: Option<PathBuf>,
    root: Option<PathBuf>,
    libgcc: OnceLock<Option<File>>,
    /// The static ones, and the shared ones.
    libraries: [OnceLock<Result<Vec<File>, Error>>; 2],
}

impl fmt::Debug for System {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.folders()).finish()
    }
}

impl System {
    pub(in crate::toolkit) fn find(target: &dyn Target, sysroot: Option<&Path>, is_for_board: bool) -> Self {
        let (description, has_floats) = (target.description(), target.capabilities().float);
        // The soft-float ABI is the other port's, whatever the CPU.
        let name = if description.name == "armv7-linux" && !has_floats { "armv5-linux" } else { description.name };
        let port = PORTS.iter().find(|port| port.target == name);
        let top = sysroot.and_then(|root| std::path::absolute(root).ok()).unwrap_or_else(|| "/".into());
        let mut system = Self {
            format: object::format(description),
            cpu: Cpu::new(description.cpu, has_floats),
            is_native: description.is_native(),
            is_host: description.name == targets::host_name(),
            port,
            sysroot: sysroot.map(|_| top.clone()),
            libc: None,
            others: Vec::new(),
            gcc: None,
            root: None,
            libgcc: OnceLock::new(),
            libraries: Default::default(),
        };
        let Some(Port { triple, multiarch, .. }) = port else { return system };
        let places =
            [&top, Path::new("/")].map(|top| ["gcc", "gcc-cross"].map(|it| top.join("usr/lib").join(it).join(triple)));
        let bare = [&top, Path::new("/")].into_iter().filter(|_| description.cpu == BARE_ARM.0);
        let bare = bare.filter_map(|top| latest_gcc(&top.join(BARE_ARM.1), BARE_ARM.2));
        system.gcc = bare.chain(places.iter().flatten().filter_map(|place| latest_gcc(place, ""))).next();
        if !is_for_board {
            let cross = top.join("usr").join(triple);
            let mut folders =
                vec![top.join("usr/lib").join(multiarch), top.join("lib").join(multiarch), cross.join("lib")];
            if sysroot.is_some() || system.is_host {
                let wide = ["usr/lib64", "lib64"].into_iter().filter(|_| system.format.is_64_bit);
                folders
                    .extend(["usr/local/lib"].into_iter().chain(wide).chain(["usr/lib", "lib"]).map(|it| top.join(it)));
            }
            folders.retain(|folder| folder.is_dir());
            system.libc = folders.iter().position(|it| it.join("crt1.o").is_file()).map(|index| folders.remove(index));
            let is_cross = system.libc.as_ref().is_some_and(|libc| libc.starts_with(&cross));
            (system.root, system.others) = (is_cross.then_some(cross).or(system.sysroot.clone()), folders);
        }
        system
    }

    /// Where `-l` looks.
    pub(super) fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.gcc.iter().chain(&self.libc).chain(&self.others).cloned()
    }

    pub(super) fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// The path of the loader on the target.
    pub(in crate::toolkit) fn loader(&self) -> &'static str {
        self.port.map_or("", |port| port.loader)
    }

    /// The symbol at which the C library's start-up code begins.
    pub(in crate::toolkit) fn entry(&self) -> &'static str {
        if self.port.is_some_and(|port| port.triple.starts_with("mips")) { "__start" } else { "_start" }
    }

    pub(in crate::toolkit) fn compiler(&self) -> String {
        self.port.filter(|_| !self.is_host).map_or("gcc".to_owned(), |port| format!("{}-gcc", port.triple))
    }

    /// What to do if a file that does not suit the CPU is one of the system's.
    pub(in crate::toolkit) fn replacing(&self, file: &str) -> Option<String> {
        let name = &self.cpu.name;
        if self.gcc.as_ref().is_some_and(|gcc| Path::new(file).starts_with(gcc)) {
            let package = if name == BARE_ARM.0 { ", or install one (on Debian, gcc-arm-none-eabi)" } else { "" };
            return Some(format!(
                "add a libgcc.a that was built for the {name} and this float ABI to the inputs{package}"
            ));
        }
        let libc = self.libc.as_ref().filter(|libc| Path::new(file).starts_with(libc));
        libc.map(|_| {
            format!("name the root of libraries that were built for the {name} and this float ABI with --sysroot")
        })
    }

    pub(in crate::toolkit) fn libgcc(&self) -> Option<&Archive> {
        let file = self.libgcc.get_or_init(|| self.read(&["libgcc.a"]).ok()?.pop());
        if let Contents::Archive(archive) = &file.as_ref()?.contents { Some(archive) } else { None }
    }

    /// The C library, and those that go with it.
    pub(in crate::toolkit) fn libraries(&self, is_dynamic: bool) -> Result<&[File], Error> {
        let read = || {
            let names = if is_dynamic { SHARED_LIBRARIES } else { STATIC_LIBRARIES };
            if self.libc.is_none() || self.locate(names[4]).is_none() {
                return Err(self.missing("C library", Package::Libc));
            } else if !is_dynamic && self.gcc.is_none() {
                return Err(self.missing("libgcc", Package::Gcc));
            }
            self.read(&names)
        };
        self.libraries[usize::from(is_dynamic)].get_or_init(read).as_deref().map_err(Error::clone)
    }

    pub(in crate::toolkit) fn defines(&self, name: &str, is_dynamic: bool) -> bool {
        self.libraries(is_dynamic).is_ok_and(|libraries| libraries.iter().any(|library| library.defines(name)))
    }

    /// Reads those of these files that are installed.
    pub(in crate::toolkit) fn read(&self, names: &[&str]) -> Result<Vec<File>, Error> {
        let folders: Vec<_> = self.folders().collect();
        let mut loader = Loader::new(&folders, self.sysroot.as_deref());
        loader.sums = false;
        names.iter().filter_map(|name| self.locate(name)).try_for_each(|path| loader.load(&path, true))?;
        Ok(loader.files)
    }

    fn locate(&self, name: &str) -> Option<PathBuf> {
        self.gcc.iter().chain(&self.libc).map(|folder| folder.join(name)).find(|path| path.is_file())
    }

    /// The advice to install the first of these that is missing.
    pub(in crate::toolkit) fn lacks(&self, packages: &[Package]) -> Option<String> {
        let mark = |package| match package {
            Package::Libc => "crt1.o",
            Package::Gcc => "libgcc.a",
            Package::Cxx => "libstdc++.a",
        };
        let package = packages.iter().find(|&&package| self.locate(mark(package)).is_none())?;
        Some(self.installing(*package))
    }

    fn installing(&self, package: Package) -> String {
        let Some(Port { triple, architecture, .. }) = self.port else { return "name its files as inputs".to_owned() };
        let triple = triple.replace('_', "-");
        let (what, native, cross) = match package {
            Package::Libc => ("C library", "libc6-dev", format!("libc6-dev-{architecture}-cross")),
            Package::Gcc => ("libgcc", "gcc", format!("gcc-{triple}")),
            Package::Cxx => ("C++ library", "g++", format!("g++-{triple}")),
        };
        format!(
            "install the target's {what} (on Debian, {}), or name its root with --sysroot",
            if self.is_host { native } else { &cross }
        )
    }

    fn missing(&self, what: &str, package: Package) -> Error {
        let error = Error::new(Fault::Input, format!("the program needs the target's {what}, which is not installed"));
        self.sysroot
            .iter()
            .fold(error, |error, root| error.note("sysroot", root.display()))
            .help(self.installing(package))
    }

    /// Adds what changes when a library is installed or replaced.
    pub(super) fn stamp(&self, hasher: &mut DefaultHasher) {
        for path in STATIC_LIBRARIES
            .iter()
            .chain(&SHARED_LIBRARIES)
            .chain(&["crt1.o", "libc.so.6"])
            .filter_map(|name| self.locate(name))
        {
            let stamp = fs::metadata(&path).map(|file| (file.len(), file.ino(), file.ctime(), file.ctime_nsec()));
            (path, stamp.ok()).hash(hasher);
        }
    }
}

#[derive(Clone, Copy)]
pub(in crate::toolkit) enum Package {
    Libc,
    Gcc,
    Cxx,
}

/// `versions` has a folder for each version of gcc, and each of those has libgcc under `variant`.
fn latest_gcc(versions: &Path, variant: &str) -> Option<PathBuf> {
    let number = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.split('.').map(|part| part.parse::<u32>().ok()).collect::<Vec<_>>()
    };
    let folders = fs::read_dir(versions).ok()?.flatten().map(|entry| entry.path());
    let latest = folders.filter(|folder| folder.join(variant).join("libgcc.a").is_file()).max_by_key(number)?;
    Some(latest.join(variant).components().collect())
}

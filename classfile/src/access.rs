//! The access and property flags of classes and members (JVMS 4.1, 4.5, 4.6).

/// The `access_flags` of a class, field or method. Some bits mean different things for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AccessFlags(pub u16);

macro_rules! flags {
    ($($test:ident = $bit:literal, $name:literal;)*) => {
        impl AccessFlags {$(
            #[doc = concat!("Whether `", $name, "` is set.")]
            pub fn $test(self) -> bool {
                self.0 & $bit != 0
            }
        )*}
    };
}

flags! {
    is_public = 0x0001, "ACC_PUBLIC";
    is_private = 0x0002, "ACC_PRIVATE";
    is_protected = 0x0004, "ACC_PROTECTED";
    is_static = 0x0008, "ACC_STATIC";
    is_final = 0x0010, "ACC_FINAL";
    is_synchronized = 0x0020, "ACC_SYNCHRONIZED";
    is_super = 0x0020, "ACC_SUPER";
    is_volatile = 0x0040, "ACC_VOLATILE";
    is_bridge = 0x0040, "ACC_BRIDGE";
    is_transient = 0x0080, "ACC_TRANSIENT";
    is_varargs = 0x0080, "ACC_VARARGS";
    is_native = 0x0100, "ACC_NATIVE";
    is_interface = 0x0200, "ACC_INTERFACE";
    is_abstract = 0x0400, "ACC_ABSTRACT";
    is_strict = 0x0800, "ACC_STRICT";
    is_synthetic = 0x1000, "ACC_SYNTHETIC";
    is_annotation = 0x2000, "ACC_ANNOTATION";
    is_enum = 0x4000, "ACC_ENUM";
    is_module = 0x8000, "ACC_MODULE";
}

//! The systems that the runtime can stand on. Each has patches of its own.

/// What gives a program its memory, threads and clock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Platform {
    Linux,
    /// The runtime itself, on bare metal.
    Board,
    /// The functions of a port, in C.
    Rtos,
}

impl Platform {
    pub(crate) const ALL: [Self; 3] = [Self::Linux, Self::Board, Self::Rtos];

    /// What the names of the patches that are only for some platforms end in, and those platforms.
    pub(crate) const PATCHES: [(&str, &[Self]); 4] = [
        ("OnLinuxPatch", &[Self::Linux]),
        ("OnBoardPatch", &[Self::Board]),
        ("OnRtosPatch", &[Self::Rtos]),
        ("InFirmwarePatch", &[Self::Board, Self::Rtos]),
    ];

    /// Whether a class of the runtime is a patch for other platforms only.
    pub(crate) fn ignores(self, class: &str) -> bool {
        Self::PATCHES.iter().any(|(suffix, platforms)| class.ends_with(suffix) && !platforms.contains(&self))
    }
}

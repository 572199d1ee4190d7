/* Java's library needs nothing special: it has only .text, .rodata, .data and .bss, and its code must stay in order. */
MEMORY {
    rom (rx) : ORIGIN = 0, LENGTH = 4M
    ram (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}

ENTRY(reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text .text.*) *(.rodata .rodata.*) } > rom
    .data : ALIGN(16) { data_start = .; *(.data .data.*) data_end = .; } > ram AT > rom
    .bss : { *(.bss .bss.* COMMON) bss_end = .; } > ram AT > ram
    /DISCARD/ : { *(.ARM.exidx*) }
}

data_image = LOADADDR(.data);
stack_top = ORIGIN(ram) + LENGTH(ram);

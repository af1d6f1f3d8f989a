/* It needs the board's memory as four symbols, as cortex_m.ld does. The core must start at
 * FLASH_ORIGIN. */
ENTRY(on_reset)

MEMORY {
    FLASH (rx) : ORIGIN = FLASH_ORIGIN, LENGTH = FLASH_LENGTH
    RAM (rw) : ORIGIN = RAM_ORIGIN, LENGTH = RAM_LENGTH
}

SECTIONS {
    .text : {
        KEEP(*(.reset))
        *(.text .text.* .rodata .rodata.* .srodata .srodata.*)
        . = ALIGN(8);
    } > FLASH

    .data : ALIGN(8) {
        data_start = .;
        *(.data .data.* .sdata .sdata.*)
        . = ALIGN(4);
        data_end = .;
    } > RAM AT > FLASH
    data_image = LOADADDR(.data);

    .bss (NOLOAD) : ALIGN(8) {
        bss_start = .;
        *(.bss .bss.* .sbss .sbss.* COMMON)
        . = ALIGN(4);
        bss_end = .;
        /* The stack takes all the RAM that is left, and this much at least. */
        . += 2K;
    } > RAM AT > RAM
    stack_top = ORIGIN(RAM) + LENGTH(RAM);

    /DISCARD/ : { *(.eh_frame* .note*) }
}

/* 128 KiB of ROM that end at the reset address, then the stack, then the variables. */
SECTIONS
{
  .text 0xe0000 : { *(.text*) *(.rodata*) }
  .start 0xfff00 : { *(.start) }
  .reset 0xffff0 : { *(.reset) }
  .bss 0x200000 : { *(.bss*) *(COMMON) }
  /DISCARD/ : { *(.eh_frame) *(.note*) *(.comment) *(.init_array*) }
}

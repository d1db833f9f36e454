/* The emulated machine's whole firmware: from reset straight into 64-bit mode with the vector
 * registers on, and then main(). */

        .section .reset, "ax"
        .code16
        ljmp $0xf000, $start - 0xf0000
        .balign 16

        .section .start, "ax"
start:  lgdtl %cs:descriptors_pointer - 0xf0000
        mov $0x40620, %eax              /* PAE, SSE and XSAVE */
        mov %eax, %cr4
        mov $top_table, %eax
        mov %eax, %cr3
        mov $0xc0000080, %ecx           /* long mode */
        mov $0x100, %eax
        xor %edx, %edx
        wrmsr
        mov $0x80000013, %eax           /* paging and protection */
        mov %eax, %cr0
        ljmpl $8, $in_long_mode

        .code64
in_long_mode:
        xor %ecx, %ecx
        mov $0xe7, %eax                 /* every register up to AVX-512's */
        xsetbv
        mov $0x200000, %esp
        call main
1:      hlt
        jmp 1b

descriptors:
        .quad 0, 0x00209b0000000000
descriptors_pointer:
        .word 15
        .long descriptors

/* One page of a gibibyte. The entries are marked as used already, since they lie in ROM. */
        .section .rodata
        .balign 4096
top_table:
        .quad gibibytes + 0x23
        .balign 4096
gibibytes:
        .quad 0xe3

        .section .note.GNU-stack, "", @progbits

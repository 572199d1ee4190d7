@ Every kind of call and jump between A32 and Thumb code, near and far. Each stop adds to the exit status.
    .syntax unified
    .arch armv7-a

    .macro function name, set
    .section .text.\name, "ax"
    .\set
    .balign 4
    .global \name
    .type \name, %function
\name:
    .endm

function _start, arm
    mov r0, #0
    bl near_thumb
    bl far_thumb
    mov r7, #1
    svc 0

function near_thumb, thumb
    push {r4, lr}
    adds r0, #1
    bl far_a32
    nop
    bl far_a32              @ not at a multiple of 4
    bl label
    pop {r4, lr}
    b.w far_a32

function near_a32, arm
    add r0, #2
    b last_thumb
    .space 5 << 20

function last_thumb, thumb
    adds r0, #4
    bx lr
    .space 4 << 20

function far_a32, arm
    add r0, #8
    bx lr

    .section .text.label, "ax"
    .thumb
label:
    adds r0, #16
    bx lr

function far_thumb, thumb
    push {r4, lr}
    bl near_a32
    bl last_thumb
    pop {r4, lr}
    cmp r0, #0
    bne.w far_a32
    udf 0

/* QEMU's mps2-an385 with no C library: reset, the serial port, and the three functions that the port leaves to a board. */
#include "board.h"

#include <string.h>

#include "FreeRTOS.h"
#include "cortado_port.h"
#include "task.h"

struct uart {
    volatile uint32_t data, state, control, interrupts, divisor;
};

#define UART ((struct uart *) 0x40004000)
enum { SENDING = 1, RECEIVED = 2, ENABLE_BOTH = 3 };

extern char data_image[], data_start[], data_end[], bss_end[], stack_top[];
int main(void);
void vPortSVCHandler(void), xPortPendSVHandler(void), xPortSysTickHandler(void);

void reset(void) {
    memcpy(data_start, data_image, data_end - data_start);
    memset(data_end, 0, bss_end - data_end);
    UART->divisor = 217;
    UART->control = ENABLE_BOTH;
    board_exit(main());
}

static void fault(void) { board_fail("hard fault"); }

__attribute__((section(".vectors"), used)) static void *const vectors[16] = {
    stack_top, reset, fault, fault, [11] = vPortSVCHandler, [14] = xPortPendSVHandler, xPortSysTickHandler,
};

void cortado_port_write(int stream, const char *bytes, int count) {
    for (int i = 0; i < count; i++) {
        while (UART->state & SENDING) {}
        UART->data = (unsigned char) bytes[i];
    }
}

int cortado_port_read(char *bytes, int count) {
    while (!(UART->state & RECEIVED)) vTaskDelay(1);
    *bytes = (char) UART->data;
    return 1;
}

void cortado_port_exit(int status) { board_exit(status); }

void board_print(const char *line) {
    cortado_port_write(1, line, strlen(line));
    cortado_port_write(1, "\n", 1);
}

/* Semihosting's SYS_EXIT_EXTENDED, for an application that has ended. */
void board_exit(int status) {
    uint32_t request[] = {0x20026, status};
    for (;;) __asm__ volatile("movs r0, #0x20; mov r1, %0; bkpt 0xab" : : "r"(request) : "r0", "r1", "cc", "memory");
}

void board_fail(const char *message) {
    board_print(message);
    board_exit(134);
}

void vApplicationIdleHook(void) { __asm__ volatile("wfi"); }

void vApplicationStackOverflowHook(TaskHandle_t task, char *name) { board_fail("a stack has overflowed"); }

void *memcpy(void *to, const void *from, size_t count) {
    for (size_t i = 0; i < count; i++) ((volatile char *) to)[i] = ((const char *) from)[i];
    return to;
}

void *memset(void *to, int byte, size_t count) {
    for (size_t i = 0; i < count; i++) ((volatile char *) to)[i] = (char) byte;
    return to;
}

size_t strlen(const char *text) {
    size_t count = 0;
    while (text[count]) count++;
    return count;
}

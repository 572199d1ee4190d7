#pragma once

/* Writes a line to the serial port. */
void board_print(const char *line);

/* Ends QEMU with this status. */
void board_exit(int status);

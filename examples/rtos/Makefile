# `make run` builds the firmware and runs it under QEMU. With a kernel of your own: make FREERTOS=path/to/FreeRTOS-Kernel
FREERTOS = build/crates/freertos-next/FreeRTOS-Kernel
JAVA = Meter.java FreeRtos.java
SOURCES = main.c
JAVAFLAGS = -Os --heap 24k --stack 2k

CC = arm-linux-gnueabi-gcc
CPU = -mcpu=cortex-m3 -mthumb
CFLAGS = $(CPU) -Os -g -Wall -ffreestanding -fno-pie -ffunction-sections -fdata-sections
CPPFLAGS = -I. -Ibuild -I$(FREERTOS)/include -I$(FREERTOS)/portable/GCC/ARM_CM3
LDFLAGS = $(CPU) -nostdlib -static -T mps2.ld -Wl,--gc-sections,--build-id=none
KERNEL = $(addprefix $(FREERTOS)/,tasks.c queue.c list.c portable/GCC/ARM_CM3/port.c portable/MemMang/heap_4.c)

build/firmware.elf: $(SOURCES) board.c build/cortado_freertos.c $(KERNEL) build/libjava.a | build/java.h
	$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) $(filter %.c %.a,$^) -o $@

build/firmware.elf: FreeRTOSConfig.h mps2.ld

build/libjava.a: $(JAVA) | build
	cortado build --board mps2-an385 --rtos $(JAVAFLAGS) --emit staticlib $^ -o $@

build/java.h: $(JAVA) | build
	cortado build --emit header $^ -o $@

build/cortado_freertos.c:
	cortado port freertos -o build

$(filter build/crates/%,$(KERNEL)): | build/crates

build/crates:
	cargo vendor --quiet --locked $@

build:
	mkdir -p $@

# Each instruction takes 32 ns.
run: build/firmware.elf
	qemu-system-arm -M mps2-an385 -semihosting -display none -monitor none -serial stdio -nic none \
	    -icount shift=5,sleep=off -kernel $<

.PHONY: run

# For another CPU: make TARGET=powerpc-linux CC=powerpc-linux-gnu-gcc
CORTADO = cortado build $(if $(TARGET),--target $(TARGET)) -Os
CFLAGS = -O2 -Wall -pthread

all: words-static words-shared

words-static: main.c words.h libwords.a
	$(CC) $(CFLAGS) main.c libwords.a -o $@

words-shared: main.c words.h libwords.so
	$(CC) $(CFLAGS) main.c -L. -lwords -Wl,-rpath,'$$ORIGIN' -o $@

words.h: Words.java
	$(CORTADO) --emit header $< -o $@

libwords.a: Words.java
	$(CORTADO) --emit staticlib $< -o $@

libwords.so: Words.java
	$(CORTADO) --emit sharedlib $< -o $@

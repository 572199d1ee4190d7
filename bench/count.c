/* A QEMU plugin that prints on standard error how many instructions a program with one thread has run. */
#include <inttypes.h>
#include <stdio.h>

/* Debian does not package qemu-plugin.h. This is version 1 of its interface. */
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*translated)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, void (*entered)(unsigned, void *), int flags, void *data);
void qemu_plugin_register_atexit_cb(uint64_t plugin, void (*ended)(uint64_t, void *), void *data);
size_t qemu_plugin_tb_n_insns(const void *block);

int qemu_plugin_version = 1;
static uint64_t total;

static void entered(unsigned cpu, void *size) { total += (size_t)size; }

static void translated(uint64_t plugin, void *block)
{
    qemu_plugin_register_vcpu_tb_exec_cb(block, entered, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void ended(uint64_t plugin, void *data) { fprintf(stderr, "%" PRIu64 "\n", total); }

int qemu_plugin_install(uint64_t plugin, const void *qemu, int argc, char **argv)
{
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, translated);
    qemu_plugin_register_atexit_cb(plugin, ended, NULL);
    return 0;
}

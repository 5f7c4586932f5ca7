// A plugin for qemu 7 that counts the instructions of a program, and prints that as it exits.
// Debian has no header for plugins, so the few declarations are here.
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct block;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct block *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned, void *), int flags, void *data);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *data);
size_t qemu_plugin_tb_n_insns(const struct block *);

int qemu_plugin_version = 1;

static atomic_ullong total;

static void executed(unsigned cpu, void *length) { total += (uintptr_t)length; }

static void translated(uint64_t id, struct block *b) {
  qemu_plugin_register_vcpu_tb_exec_cb(b, executed, 0, (void *)qemu_plugin_tb_n_insns(b));
}

static void report(uint64_t id, void *unused) {
  printf("instructions %llu\n", (unsigned long long)total);
  fflush(stdout);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
  qemu_plugin_register_atexit_cb(id, report, NULL);
  return 0;
}

// RUN: %run-pass %s 'tanh' | %filecheck %s

// CHECK-NOT: hal.executable.variant
// CHECK: func.func @kernel(%arg0: f32) -> f32 attributes {hal.executable.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">}

hal.executable private @executable {
  hal.executable.variant public @cpu target(<"llvm-cpu", "embedded-elf-x86_64">) {
    builtin.module {
      func.func @kernel(%x: f32) -> f32 {
        %0 = math.tanh %x : f32
        return %0 : f32
      }
    }
  }
}

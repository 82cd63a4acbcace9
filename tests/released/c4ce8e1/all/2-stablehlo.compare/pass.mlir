#executable_target_vulkan_spirv_fb = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb">
hal.executable private @executable0 {
  hal.executable.variant public @variant1 target(#executable_target_vulkan_spirv_fb) {
    builtin.module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
      func.func @main(%arg0: i8, %arg1: i8) -> i1 {
        %0 = arith.cmpi ult, %arg0, %arg1 : i8
        return %0 : i1
      }
    }
  }
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(hal.executable(hal.executable.variant(builtin.module(iree-convert-to-spirv{index-bits=32}))))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}

util.global private @__device_0 : !hal.device
util.func public @main() -> index {
  %0 = stream.tensor.sizeof on(#hal.device.affinity<@__device_0>) tensor<0x1xindex> : index
  util.return %0 : index
}

{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(util.func(iree-stream-encode-host-tensors))",
      disable_threading: true,
      verify_each: true
    }
  }
#-}

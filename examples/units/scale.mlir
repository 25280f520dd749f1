// `scale` is an op of our own, with a syntax of its own.
handshake.func @f(%x: !handshake.channel<i16>) -> !handshake.channel<i16> attributes {resNames = ["y"]} {
  %y = scale %x {handshake.name = "scale0", hw.parameters = {FACTOR = 3 : i32}} : <i16>
  end %y : <i16>
}

// A control argument that is not called start. It is always valid, and so is tock.
module {
  handshake.func @relay(%v: !handshake.channel<i8>, %tick: !handshake.control<>, ...) -> (!handshake.channel<i8>, !handshake.control<>) attributes {argNames = ["v", "tick"], resNames = ["w", "tock"]} {
    end {handshake.bb = 0 : ui32, handshake.name = "end0"} %v, %tick : <i8>, <>
  }
}

// 7 leaves by low alone. No room can cure it.
module {
  handshake.func @sort(%x: !handshake.channel<i16>, %limit: !handshake.channel<i16>, ...) -> (!handshake.channel<i16>, !handshake.channel<i16>) attributes {argNames = ["x", "limit"], resNames = ["high", "low"]} {
    %xs:2 = fork [2] %x {handshake.bb = 0 : ui32, handshake.name = "fork0"} : <i16>
    %above = cmpi sgt, %xs#0, %limit {handshake.bb = 0 : ui32, handshake.name = "cmpi0"} : <i16>
    %high, %low = cond_br %above, %xs#1 {handshake.bb = 0 : ui32, handshake.name = "cond_br0"} : <i1>, <i16>
    end {handshake.bb = 0 : ui32, handshake.name = "end0"} %high, %low : <i16>, <i16>
  }
}

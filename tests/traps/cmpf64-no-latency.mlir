// FloPoCo's 64-bit comparator has one stage. With latency 0, as files before 2026-07-13 say, the hardware gives a stale flag.
module {
  handshake.func @below(%a: !handshake.channel<f64>, %b: !handshake.channel<f64>, %start: !handshake.control<>, ...) -> (!handshake.channel<i1>, !handshake.control<>) attributes {argNames = ["a", "b", "start"], resNames = ["out0", "end"]} {
    %r = cmpf olt, %a, %b {handshake.bb = 0 : ui32, handshake.name = "cmpf0", fpu_impl = #handshake<fpu_impl flopoco>, internal_delay = "0_000000", latency = 0 : i64} : <f64>
    end {handshake.bb = 0 : ui32, handshake.name = "end0"} %r, %start : <i1>, <>
  }
}

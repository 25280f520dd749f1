// Two calls, each with one store. The queue's end stays high after the first, so the second call's store is cut off.
module {
  handshake.func @mark(%at: !handshake.channel<i2>, %v: !handshake.channel<i32>, %a: memref<4xi32>, %a_start: !handshake.control<>, %start: !handshake.control<>, ...) -> (!handshake.control<>, !handshake.control<>) attributes {argNames = ["at", "v", "a", "a_start", "start"], resNames = ["a_end", "end"]} {
    %go:2 = fork [2] %start {handshake.bb = 0 : ui32, handshake.name = "fork0"} : <>
    %g:2 = lazy_fork [2] %go#0 {handshake.bb = 0 : ui32, handshake.name = "lazy_fork0"} : <>
    %last = buffer %g#1, bufferType = ONE_SLOT_BREAK_DV, numSlots = 1, dvLatency = 1 {handshake.bb = 0 : ui32, handshake.name = "buffer0"} : <>
    %addr, %data = store[%at] %v {handshake.bb = 0 : ui32, handshake.name = "store0"} : <i2>, <i32>, <i2>, <i32>
    %a_end = lsq[%a : memref<4xi32>] (%a_start, %g#0, %addr, %data, %last) {groupSizes = [1 : i32], handshake.name = "lsq0"} : (!handshake.control<>, !handshake.control<>, !handshake.channel<i2>, !handshake.channel<i32>, !handshake.control<>) -> !handshake.control<>
    end {handshake.bb = 0 : ui32, handshake.name = "end0"} %a_end, %go#1 : <>, <>
  }
}

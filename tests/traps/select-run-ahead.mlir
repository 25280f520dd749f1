// The product is never chosen, yet II is 5: a select owes one token at most, so it stops until the product comes. See select-run-ahead-cured.mlir.
module {
  handshake.func @keep(%x: !handshake.channel<i32>, %start: !handshake.control<>, ...) -> (!handshake.channel<i32>, !handshake.control<>) attributes {argNames = ["x", "start"], resNames = ["out0", "end"]} {
    %s:4 = fork [4] %start {handshake.bb = 0 : ui32, handshake.name = "fork0"} : <>
    %z = constant %s#0 {handshake.bb = 0 : ui32, handshake.name = "c0", value = 0 : i32} : <>, <i32>
    %ctl, %idx = control_merge [%s#1, %cback] {handshake.bb = 1 : ui32, handshake.name = "cm0"} : [<>, <>] to <>, <i1>
    sink %s#3 {handshake.bb = 0 : ui32, handshake.name = "sink9"} : <>
    %ix:2 = fork [2] %idx {handshake.bb = 1 : ui32, handshake.name = "fork8"} : <i1>
    %i0 = mux %ix#0 [%z, %iback] {handshake.bb = 1 : ui32, handshake.name = "mux0"} : <i1>, [<i32>, <i32>] to <i32>
    %i1 = buffer %i0, bufferType = ONE_SLOT_BREAK_DV, numSlots = 1, dvLatency = 1 {handshake.bb = 1 : ui32, handshake.name = "b0"} : <i32>
    %i2 = buffer %i1, bufferType = ONE_SLOT_BREAK_R, numSlots = 1, dvLatency = 0 {handshake.bb = 1 : ui32, handshake.name = "b1"} : <i32>
    %i:2 = fork [2] %i2 {handshake.bb = 1 : ui32, handshake.name = "fork1"} : <i32>
    %a0 = mux %ix#1 [%x, %aback] {handshake.bb = 1 : ui32, handshake.name = "mux1"} : <i1>, [<i32>, <i32>] to <i32>
    %a1 = buffer %a0, bufferType = ONE_SLOT_BREAK_DV, numSlots = 1, dvLatency = 1 {handshake.bb = 1 : ui32, handshake.name = "b2"} : <i32>
    %a2 = buffer %a1, bufferType = ONE_SLOT_BREAK_R, numSlots = 1, dvLatency = 0 {handshake.bb = 1 : ui32, handshake.name = "b3"} : <i32>
    %a:3 = fork [3] %a2 {handshake.bb = 1 : ui32, handshake.name = "fork2"} : <i32>
    %sq = muli %a#0, %a#1 {handshake.bb = 1 : ui32, handshake.name = "muli0", latency = 8 : i64} : <i32>
    %src0 = source {handshake.bb = 1 : ui32, handshake.name = "src0"} : <>
    %at = constant %src0 {handshake.bb = 1 : ui32, handshake.name = "c1", value = 1000 : i32} : <>, <i32>
    %hit = cmpi eq, %i#0, %at {handshake.bb = 1 : ui32, handshake.name = "cmpi0"} : <i32>
    %next = select %hit[%sq, %a#2] {handshake.bb = 1 : ui32, handshake.name = "select0"} : <i1>, <i32>
    %cb = buffer %ctl, bufferType = ONE_SLOT_BREAK_DV, numSlots = 1, dvLatency = 1 {handshake.bb = 1 : ui32, handshake.name = "b5"} : <>
    %src1 = source {handshake.bb = 1 : ui32, handshake.name = "src1"} : <>
    %one = constant %src1 {handshake.bb = 1 : ui32, handshake.name = "c3", value = 1 : i32} : <>, <i32>
    %n = addi %i#1, %one {handshake.bb = 1 : ui32, handshake.name = "addi0"} : <i32>
    %nn:2 = fork [2] %n {handshake.bb = 1 : ui32, handshake.name = "fork5"} : <i32>
    %src2 = source {handshake.bb = 1 : ui32, handshake.name = "src2"} : <>
    %lim = constant %src2 {handshake.bb = 1 : ui32, handshake.name = "c4", value = 100 : i32} : <>, <i32>
    %more = cmpi ult, %nn#0, %lim {handshake.bb = 1 : ui32, handshake.name = "cmpi1"} : <i32>
    %mm:3 = fork [3] %more {handshake.bb = 1 : ui32, handshake.name = "fork6"} : <i1>
    %iback, %iout = cond_br %mm#0, %nn#1 {handshake.bb = 1 : ui32, handshake.name = "br1"} : <i1>, <i32>
    sink %iout {handshake.bb = 1 : ui32, handshake.name = "sink0"} : <i32>
    %aback, %aout = cond_br %mm#2, %next {handshake.bb = 1 : ui32, handshake.name = "br3"} : <i1>, <i32>
    %cback, %cout = cond_br %mm#1, %cb {handshake.bb = 1 : ui32, handshake.name = "br2"} : <i1>, <>
    sink %cout {handshake.bb = 2 : ui32, handshake.name = "sink1"} : <>
    end {handshake.bb = 2 : ui32, handshake.name = "end0"} %aout, %s#2 : <i32>, <>
  }
}

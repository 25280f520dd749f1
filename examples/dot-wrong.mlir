// dot.mlir with a fault, for the manual to find: its loop ends one word early.
handshake.func @dot(%a: memref<8xf32>, %b: memref<8xf32>, %start: none) -> f32
    attributes {resNames = ["sum"]} {
  // Count from 0 to 7.
  %first = constant %start {value = 0 : index} : index
  %again = buffer [1] seq %more {initValues = [0]} : i1
  %i = mux %again [%first, %nextI] : i1, index
  %one = arith.constant 1 : index
  %end = arith.constant 7 : index
  %after = arith.addi %i, %one : index
  %more = arith.cmpi ult, %after, %end : index
  %stays, %leaves = cond_br %more, %after : index
  %nextI = buffer [1] seq %stays : index

  %x, %aDone = extmemory[ld = 1, st = 0] (%a : memref<8xf32>) (%i) {id = 0 : i32} : (index) -> (f32, none)
  %y, %bDone = extmemory[ld = 1, st = 0] (%b : memref<8xf32>) (%i) {id = 1 : i32} : (index) -> (f32, none)
  %product = arith.mulf %x, %y : f32

  // Add the products up.
  %zero = constant %start {value = 0.0 : f32} : f32
  %adding = buffer [1] seq %more {initValues = [0]} : i1
  %sum = mux %adding [%zero, %nextSum] : i1, f32
  %added = arith.addf %sum, %product : f32
  %partial, %total = cond_br %more, %added : f32
  %nextSum = buffer [1] seq %partial : f32
  return %total : f32
}

// A stream of y = x * x + x. The square takes four cycles, and the FIFO beside it is too short.
handshake.func @square(%v: i32) -> i32 {
  %product = arith.muli %v, %v : i32
  %late = buffer [4] seq %product : i32
  return %late : i32
}

handshake.func @curve(%x: i32) -> i32 attributes {resNames = ["y"]} {
  %copy:2 = fork [2] %x : i32
  %squared = instance @square(%copy#0) : (i32) -> i32
  %waiting = buffer [1] seq %copy#1 : i32
  %y = arith.addi %squared, %waiting : i32
  return %y : i32
}

// Adds each number to the one after it, and hangs: the fork holds the first number for the adder,
// which waits for the second, which cannot pass the fork. A buffer on %copy#0 cures it.
handshake.func @pairs(%x: i32) -> i32 attributes {resNames = ["sums"]} {
  %copy:2 = fork [2] %x : i32

  // Drop the first token of one copy.
  %yes = arith.constant true
  %notFirst = buffer [1] seq %yes {initValues = [0]} : i1
  %next, %dropped = cond_br %notFirst, %copy#1 : i32

  %sum = arith.addi %copy#0, %next : i32
  return %sum : i32
}

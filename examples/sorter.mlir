// Halves the even numbers of a stream, and triples the odd ones. Both ways take two cycles, and a
// merge joins them again.
handshake.func @sorter(%x: i32) -> i32 attributes {resNames = ["y"]} {
  %isOdd = arith.trunci %x : i32 to i1
  %odd, %even = cond_br %isOdd, %x : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %half = arith.shrsi %even, %one : i32
  %triple = arith.muli %odd, %three : i32
  %halves = buffer [2] seq %half : i32
  %triples = buffer [2] seq %triple : i32
  %y = merge %triples, %halves : i32
  return %y : i32
}

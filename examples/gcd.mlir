// Euclid's algorithm: while (b != 0) (a, b) = (b, a % b).
// Values with several uses get forks, and unused ones sinks, as CIRCT would give them.
handshake.func @gcd(%a: i32, %b: i32) -> i32 attributes {resNames = ["gcd"]} {
  // The loop starts with a token that selects the arguments.
  %again = buffer [1] seq %more {initValues = [0]} : i1
  %x = mux %again [%a, %nextX] : i1, i32
  %y = mux %again [%b, %nextY] : i1, i32

  %always = source
  %zero = constant %always {value = 0 : i32} : i32
  %more = arith.cmpi ne, %y, %zero : i32
  %xStays, %result = cond_br %more, %x : i32
  %yStays, %yLeaves = cond_br %more, %y : i32

  %rest = arith.remui %xStays, %yStays : i32
  %nextX = buffer [1] seq %yStays : i32
  %nextY = buffer [1] seq %rest : i32
  return %result : i32
}

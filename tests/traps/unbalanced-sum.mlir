// Sums four terms of each number below n, from left to right. Each term must wait longer than the
// one before, and none has room to.
handshake.func @sum(%n: i32) -> f32 {
  %i = mux %more [%n, %back] : i1, i32
  %one = arith.constant 1 : i32
  %next = arith.subi %i, %one : i32
  %zero = arith.constant 0 : i32
  %again = arith.cmpi ne, %next, %zero : i32
  %more = buffer [1] seq %again {initValues = [0]} : i1
  %stay, %leave = cond_br %again, %next : i32
  %back = buffer [1] seq %stay : i32

  %x = arith.sitofp %i : i32 to f32
  %square = arith.mulf %x, %x : f32
  %first = arith.addf %square, %x : f32
  %second = arith.addf %first, %x : f32
  %third = arith.addf %second, %x : f32
  %earlier, %last = cond_br %again, %third : f32
  return %last : f32
}

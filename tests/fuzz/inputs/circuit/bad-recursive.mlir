handshake.func @f(%a: i8) -> i8 {
  %b = instance @f(%a) : (i8) -> i8
  return %b : i8
}

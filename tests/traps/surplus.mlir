// Each token comes out twice, so three are left when the output is complete.
handshake.func @f(%x: i32) -> i32 attributes {resNames = ["y"]} {
  %m = merge %x, %again : i32
  %again = buffer [2] seq %x : i32
  %y = buffer [4] seq %m : i32
  return %y : i32
}

// The body of @cube is in two-files-body.mlir, as when each part is compiled alone. 3 gives 28.
module {
  handshake.func @cube(i32, ...) -> i32
  handshake.func @main(%x: i32, %go: none, ...) -> i32 {
    %c = instance @cube(%x) : (i32) -> i32
    %one = constant %go {value = 1 : i32} : i32
    %y = arith.addi %c, %one : i32
    return %y : i32
  }
}

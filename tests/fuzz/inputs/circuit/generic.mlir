#here = loc("f.c":1:2)
"handshake.func"() ({
^bb0(%a: tuple<i1, i70>, %go: none):
  %f:2 = "handshake.unpack"(%a) : (tuple<i1, i70>) -> (i1, i70) loc(#here)
  "handshake.return"(%f#1, %go) : (i70, none) -> ()
}) {function_type = (tuple<i1, i70>, none) -> (i70, none), sym_name = "f"} : () -> ()

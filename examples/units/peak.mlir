// Feeds a stream to a unit that is not built into sluice.
handshake.func private @peak(i16) -> i16 attributes {argNames = ["x"], resNames = ["y"]}

handshake.func @envelope(%x: i16) -> i16 attributes {resNames = ["y"]} {
  %y = instance @peak(%x) : (i16) -> i16
  return %y : i16
}

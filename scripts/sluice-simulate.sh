#!/usr/bin/env bash
# Takes the place of Dynamatic's tools/dynamatic/scripts/simulate.sh, with the same nine arguments.
set -euo pipefail

if [ $# -lt 8 ] || [ $# -gt 9 ]; then
    echo "usage: sluice-simulate.sh DYNAMATIC_DIR SRC_DIR OUTPUT_DIR KERNEL VIVADO_PATH VIVADO_FPU" \
        "SIMULATOR HDL_TYPE [TIMEOUT]" >&2
    exit 2
fi
dynamatic=$1 sources=$2 out=$3 kernel=$4 language=$8 timeout=${9:-0}

stop() {
    echo "[FATAL] $1" >&2
    exit "${2:-2}"
}

[ -d "$out/comp" ] || stop "$out is no output folder of Dynamatic: it has no comp"
out=$(realpath -- "$out")
sim=$out/sim
rm -rf "$sim" # first of all, so that no report of an earlier run can be taken for this one's
mkdir -p "$sim"/{C_SRC,C_OUT,INPUT_VECTORS,HDL_OUT}

[[ $timeout =~ ^[0-9]+$ ]] || stop "the timeout must be a number of cycles, or 0 for none"
options=(--sim-out "$sim/HDL_OUT")
[[ $timeout =~ ^0+$ ]] || options+=(--max-cycles "$timeout")
[ -d "$out/hdl" ] || options+=(--hdl "$language")

compiler=$dynamatic/bin/clang++
[ -x "$compiler" ] || compiler=${CXX:-c++}
# The header turns the path into a string. So it is given as a descriptor, whatever characters it has.
"$compiler" -std=gnu++17 -w -x c++ "$(realpath -- "$sources/$kernel.c")" -DHLS_VERIFICATION \
    -DHLS_VERIFICATION_PATH=/proc/self/fd/9 -I "$dynamatic/include" -o "$sim/C_SRC/io-gen" ||
    stop "Failed to build kernel for IO gen."
"$sim/C_SRC/io-gen" 9<"$sim" || stop "Failed to run kernel for IO gen."

sluice=$(dirname "$(realpath "$0")")/sluice
[ -x "$sluice" ] || sluice=sluice
status=0
"$sluice" simulate "$out" "${options[@]}" >"$sim/summary.txt" 2>&1 || status=$?
[ ! -f "$sim/HDL_OUT/intervals.txt" ] || mv "$sim/HDL_OUT/intervals.txt" "$sim/report.txt"
cat "$sim/summary.txt" >>"$sim/report.txt"
rm "$sim/summary.txt"

[ $status -eq 0 ] || stop "Simulation failed; see $sim/report.txt" $status
echo "[INFO] Simulation succeeded"

#!/bin/bash
# Usage: run [check] [tune] [bench] [--scale N] [OPTIONS OF THE SAMPLES, such as --device 1 or --schedule gpu]
# What tools/pack makes of this script needs only bash, awk and an OpenCL driver. By default it checks and benches.
#   check  compares the samples' answers with those of the machine that made the pack
#   tune   runs `falc tune`, which takes only --device and --schedule
#   bench  times the samples on graphs of 2^N points (24), beside GAP if it was packed
# The status is 1 if an answer is wrong or, at full size, a target is missed.
set -euo pipefail
export LC_ALL=C
pack=$(dirname "$(readlink -f "$0")")
bin=$pack/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

full_scale=24 wanted_speedup=10 wanted_share=40
tasks=() options=() scale=$full_scale status=0
while (($# > 0)); do
  case $1 in
    check | tune | bench | record) tasks+=("$1") ;;
    --scale) scale=${2:?--scale needs a number} && shift ;;
    -h | --help) exec sed -n '2,7s/^# //p' "$0" ;;
    *) options+=("$1") ;;
  esac
  shift
done
((${#tasks[@]} > 0)) || tasks=(check bench)

# The host's own libraries suit its driver best.
if ldd "$bin"/* 2>&1 | grep 'not found' >/dev/null; then
  export LD_LIBRARY_PATH=$pack/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi
# Containers often have NVIDIA's driver without the file that names it.
if [[ -z ${OCL_ICD_VENDORS:-} && -e /dev/nvidiactl ]] && ! grep -qs nvidia /etc/OpenCL/vendors/*; then
  export OCL_ICD_VENDORS=$work/vendors
  mkdir "$OCL_ICD_VENDORS"
  cp /etc/OpenCL/vendors/*.icd "$OCL_ICD_VENDORS" 2>/dev/null || true
  echo libnvidia-opencl.so.1 >"$OCL_ICD_VENDORS/nvidia.icd"
fi

problem() {
  echo "FAILED $*"
  status=1
}

calculate() { awk "BEGIN { print $1 }"; }

# Sets `source` to the first point from which a quarter of the graph is reached.
find_source() {
  local graph=$1
  for ((source = 0; source < 64; source++)); do
    "$bin/bfs" "$graph" --source "$source" "${options[@]}" |
      awk '$2 != "inf" { reached++ } END { exit reached * 4 < NR }' && return
  done
  return 1
}

# Runs a sample on a graph.
sample() {
  local name=$1 graph=$2 from=()
  shift 2
  if [[ $name == @(bfs|sssp|betweenness) ]]; then from=(--source "$source"); fi
  "$bin/$name" "$graph" "${from[@]}" "${options[@]}" "$@"
}

# Whole numbers must be equal. Sums of floats differ by their order.
same_answers() {
  [[ -s $1 ]] && paste -d '|' "$1" "$2" | awk -F '|' '
    $1 != $2 {
      if (split($1, a, " ") != split($2, b, " ") || $0 !~ /[.e]/ || a[1] != b[1]) exit 1
      if (!((a[2] - b[2]) ^ 2 <= (1e-3 * a[2]) ^ 2)) exit 1
    }'
}

# With `record`, writes the answers instead. Hubs, many rounds and one-way edges each take other paths.
check() {
  local shape name answer source
  for shape in social road directed-social; do
    "$bin/falc-graph" generate "$shape" 15 "$work/graph.falg"
    if [[ ${1:-} == record ]]; then
      if [[ ! -x $bin/bfs ]] || ! find_source "$work/graph.falg"; then source=0; fi
      echo "$source" >"$pack/answers/$shape.source"
    fi
    source=$(<"$pack/answers/$shape.source")
    for name in bfs sssp pagerank wcc scc cdlp lcc betweenness triangles kcore coloring mst; do
      [[ -x $bin/$name ]] || continue
      answer=$pack/answers/$shape.$name
      if [[ ${1:-} == record ]]; then
        sample "$name" "$work/graph.falg" >"$answer"
      elif sample "$name" "$work/graph.falg" >"$work/answer" && same_answers "$answer" "$work/answer"; then
        echo "passed $name on $shape"
      else
        problem "$name on $shape"
      fi
    done
  done
  [[ ${1:-} != record && -x $bin/linpack ]] || return 0
  if "$bin/linpack" --n 1000 "${options[@]}" | awk '/^residual:/ && $2 < 16 { good = 1 } END { exit !good }'; then
    echo "passed linpack"
  else
    problem linpack
  fi
}

row() { printf '%-13s%-12s%12s%12s%10s\n' "$@"; }

median() { sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'; }

# Sets `ours` to prepare_seconds plus the median of run_seconds.
time_ours() {
  sample "$@" --repeat 5 --stats "$work/stats" --output "$work/answer" || return
  local stats
  stats=$(tr -d ' \n' <"$work/stats")
  [[ $stats =~ \"run_seconds\":\[([^]]*) ]] && ours=$(tr , '\n' <<<"${BASH_REMATCH[1]}" | median)
  [[ $stats =~ \"prepare_seconds\":([^,}]*) ]] && ours=$(calculate "$ours + ${BASH_REMATCH[1]}")
}

gap_seconds() { "$pack/gap/$1" -n 5 -a "${@:2}" | tee "$work/report" | awk '/^Trial Time:/ { print $3 + 1e-6 }' | median; }

# Sets `theirs` to GAP's time, and `claim` to what its report must say if our answer is right.
time_gap() {
  local name=$1 stem=$2 delta
  claim=''
  case $name in
    bfs)
      theirs=$(gap_seconds bfs -f "$stem.sg" -r "$source")
      claim="BFS Tree has $(grep -vc inf "$work/answer") nodes"
      ;;
    sssp)
      local deltas=(1 4 16 64)
      [[ $stem != */road* ]] || deltas=(1024 4096 16384 65536)
      theirs=$(for delta in "${deltas[@]}"; do gap_seconds sssp -f "$stem.wsg" -r "$source" -d "$delta"; done |
        sort -g | sed -n 1p)
      claim="SSSP Tree reaches $(grep -vc inf "$work/answer") nodes"
      ;;
    pagerank) theirs=$(gap_seconds pr_spmv -f "$stem.sg" -i 20 -t 0) ;;
    wcc)
      theirs=$(gap_seconds cc -f "$stem.sg")
      claim="There are $(awk '$1 == $2' "$work/answer" | wc -l) components"
      ;;
    betweenness) theirs=$(gap_seconds bc -f "$stem.sg" -r "$source") ;;
    triangles)
      theirs=$(gap_seconds tc -f "$stem.sg")
      claim="$(<"$work/answer") triangles"
      ;;
  esac
}

bench() {
  local shape name stem source ours theirs claim edges bandwidth share speedups=()
  "$bin/falc-tune" --only measure "${options[@]}" | tee "$work/measured"
  bandwidth=$(sed -n 's/.*bandwidth: \(.*\) GB.*/\1/p' "$work/measured")
  [[ -x $bin/bfs ]] || { problem "the benchmark needs bfs in the pack" && return; }
  echo
  row job graph 'falc s' 'GAP s' speed-up
  for shape in social uniform road; do
    for name in bfs sssp pagerank wcc betweenness triangles; do
      [[ -x $bin/$name ]] || continue
      stem=$work/$shape-$scale
      if [[ $name == triangles ]] && ((scale > 20)); then stem=$work/$shape-20; fi
      if [[ ! -f $stem.sg ]]; then
        rm -f "$work"/*sg
        "$bin/falc-graph" generate "$shape" "${stem##*-}" "$stem.sg" "$stem.wsg"
        find_source "$stem.sg" || { problem "no source on ${stem##*/}" && continue 2; }
      fi
      local graph=$stem.sg speedup=-
      [[ $name != sssp ]] || graph=$stem.wsg
      time_ours "$name" "$graph" || { problem "$name on ${stem##*/}" && continue; }
      theirs=-
      if [[ -x $pack/gap/bfs ]]; then
        time_gap "$name" "$stem"
        grep -qw -- "${claim:-Time}" "$work/report" || problem "$name on ${stem##*/}: GAP does not say '$claim'"
        speedup=$(calculate "sprintf(\"%.2f\", $theirs / $ours)")
        speedups+=("+ log($theirs / $ours)")
      fi
      row "$name" "${stem##*/}" "$ours" "$theirs" "$speedup"
      [[ $name == pagerank ]] || continue
      # The file begins with a flag and the number of edges, each direction counted.
      edges=$(od -A n -t d8 -j 1 -N 8 "$stem.sg")
      share=$(calculate "int(100 * 20 * 8 * $edges / $ours / ($bandwidth * 1e9))")
      echo "  at 8 bytes an edge, that is $share% of $bandwidth GB/s (target: $wanted_share%)"
      ((scale < full_scale || share >= wanted_share)) || problem "pagerank's share of the bandwidth on $shape"
    done
  done
  ((${#speedups[@]} > 0)) || { echo "GAP was not packed, so the samples were timed alone." && return; }
  local mean
  mean=$(calculate "exp((${speedups[*]}) / ${#speedups[@]})")
  echo "Geometric mean of the speed-ups over GAP on $(nproc) cores: $mean (target: $wanted_speedup)"
  ((scale < full_scale || $(calculate "($mean >= $wanted_speedup)"))) || problem "the mean speed-up"
}

"$bin/falc-devices"
for task in "${tasks[@]}"; do
  case $task in
    record) check record ;;
    tune) "$bin/falc-tune" "${options[@]}" ;;
    check) check ;;
    bench) bench ;;
  esac
done
exit "$status"

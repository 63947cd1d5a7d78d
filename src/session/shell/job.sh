# shellcheck shell=sh disable=SC2154
# An async job, which needs neither the link nor the controller. job-script.ts adds its variables and `job_steps`. It
# runs twice, each time in a session of its own: as `work`, and as `watch`, which enforces the time limit.
# $job_file is the results file, and $job_dir holds everything else. Whoever creates `ended` there writes the result.

# `job_slice OFFSET SIZE` prints part of what the controller sent.
job_slice() { [ "$2" = 0 ] || tail -c "+$(($1 + 1))" "$job_dir/input" | head -c "$2"; }

# `job_step CODE OFFSET SIZE` runs one step, with that slice as its input.
job_step() {
  job_count=$((job_count + 1))
  job_out=$job_dir/$job_count.out job_err=$job_dir/$job_count.err
  job_slice "$2" "$3" | (eval "set --; $1") >"$job_out" 2>"$job_err"
  job_rc=$?
  job_codes="$job_codes $job_rc"
  return $job_rc
}

# Sets job_time as Python prints one, and job_micros. Only some `date`s know %N.
# shellcheck disable=SC2046
job_now() {
  set -- $(date '+%Y-%m-%d %H:%M:%S %s %N')
  case $4 in
    [0-9]????????) job_fraction=${4%???} ;;
    *) job_fraction=000000 ;;
  esac
  job_time="$1 $2.$job_fraction" job_micros=$3$job_fraction
}

# The shell's own arithmetic may have only 32 bits.
# shellcheck disable=SC2003
job_times() {
  job_start=$job_time job_delta=$job_micros
  job_now
  job_delta=$(expr "$job_micros" - "$job_delta")
  job_seconds=$(expr "$job_delta" / 1000000)
  printf ', "start": "%s", "end": "%s", "delta": "%d:%02d:%02d.%06d"' "$job_start" "$job_time" \
    $((job_seconds / 3600)) $((job_seconds / 60 % 60)) $((job_seconds % 60)) "$(expr "$job_delta" % 1000000)"
}

# `job_field NAME FILE` adds a file's text to the JSON. Not every sed can read a NUL, so it becomes a byte that UTF-8
# lacks. The dot keeps a last line break apart from none.
job_field() {
  printf ', "%s": "' "$1"
  { tr '\000' '\377' <"$2"; echo .; } |
    sed -e "$job_escapes" -e "s/$(printf '\377')/\\\\u0000/g" -e '$!s/$/\\n/' -e '$s/\.$//' | tr -d '\n' |
    sed -e "$job_trim" | tr -d '\n'
  printf '"'
}

# Each job_opens_* prints the start of a JSON object, without its closing brace.
job_result() {
  if [ "$job_output" = result ] && grep -q '^[[:space:]]*{' "$job_out"; then
    sed -n '/^[[:space:]]*{/,$p' "$job_out"
    return
  fi
  case " $job_success_codes " in
    *" $job_rc "*)
      if job_has_changed <"$job_out"; then job_opens_success; else job_opens_unchanged; fi ;;
    *)
      job_opens_failure
      [ -n "$job_has_message" ] || job_field msg "$job_err"
      job_output=${job_output:-text} ;;
  esac
  if [ -n "$job_output" ]; then
    printf ', "rc": %d' "$job_rc"
    job_field stdout "$job_out"
    job_field stderr "$job_err"
  fi
  [ "$job_output" != command ] || job_times
  echo '}'
}

# `job_end HOW COMMAND...` records what the command prints as the result. A controller that polls reads HOW.
job_end() {
  job_how=$1
  shift
  umask 077
  "$@" >"$job_file.new" && mv -f "$job_file.new" "$job_file"
  if [ -n "$job_is_polled" ]; then
    rm -f "$job_dir/input" "$job_dir/job"
    echo "$job_how" >"$job_dir/ended/new" && mv "$job_dir/ended/new" "$job_dir/how"
  else
    rm -rf "$_f_job_folder"
  fi
}

job_kill() { read -r job_id <"$job_dir/$1" && { kill -KILL -"$job_id" || kill -KILL "$job_id"; }; }

job_work() {
  echo $$ >"$job_dir/work"
  # The controller must hear that the job has started before the job takes the network down.
  [ -z "$job_pause" ] || sleep "$job_pause" || sleep 1
  job_now
  job_count=0 job_codes=''
  job_steps
  mkdir "$job_dir/ended" || exit
  job_kill watch
  job_end "${job_codes# }" job_result
}

job_watch() {
  echo $$ >"$job_dir/watch"
  job_how=late job_left=$job_limit
  # The work's pause does not count, and work that takes just as long as its limit is in time.
  sleep 0.8
  while [ "$job_left" -gt 0 ]; do
    { [ -d "$job_dir" ] && [ ! -d "$job_dir/ended" ]; } || exit
    sleep 1
    job_left=$((job_left - 1))
    if read -r job_id <"$job_dir/work" && ! kill -0 "$job_id"; then job_how=killed job_left=0; fi
  done
  mkdir "$job_dir/ended" || exit
  [ "$job_how" = killed ] || job_kill work
  job_end "$job_how" "job_says_$job_how"
}

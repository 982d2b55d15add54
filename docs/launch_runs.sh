#!/usr/bin/env bash
# Launches 3 strategies × 5 seeds side by side, each with its own working folder and log folder.
#
#   docs/launch_runs.sh EXERCISE_FOLDER OUTPUT_FOLDER
#
# EXERCISE_FOLDER holds TASK.md and an executable `judge` that prints a score, lower being better.
# Each agent gets a new home folder, so it needs its API key in the environment.
set -euo pipefail

if [ $# -ne 2 ]; then
  echo "Usage: $0 EXERCISE_FOLDER OUTPUT_FOLDER" >&2
  exit 2
fi
exercise=$(cd "$1" && pwd)
mkdir -p "$2"
output=$(cd "$2" && pwd)
reports=$output/runs

launch() {
  local strategy=$1 agent=$2 model=$3 advice=$4 seed=$5
  local work=$output/work/$strategy-$seed home=$output/agents/$strategy-$seed
  local logs prompt status=0
  case $agent in
    claude) logs=$home/projects ;;
    codex) logs=$home/sessions ;;
  esac

  mkdir -p "$output/work" "$home"
  mkdir "$work" # Fails rather than write over an earlier launch.
  cp -R "$exercise/." "$work"
  cd "$work"
  export HARNESS_RUN=$seed
  harness run start --id "$seed" --exercise "$(basename "$exercise")" --strategy "$strategy" \
    --model "$model" --harness "$agent" --direction min --judge ./judge --reports "$reports" \
    "--$agent-jsonl" "$logs" >/dev/null

  prompt="$(cat TASK.md)

$advice After each attempt, run \`harness submit FILE --label 'what changed'\` and read its answer."
  case $agent in
    claude)
      CLAUDE_CONFIG_DIR=$home claude -p "$prompt" --model "$model" \
        --permission-mode acceptEdits --allowedTools 'Bash(harness:*)'
      ;;
    codex)
      CODEX_HOME=$home codex exec "$prompt" --model "$model" \
        --skip-git-repo-check --sandbox workspace-write --add-dir "$reports"
      ;;
  esac </dev/null >"$home/output.txt" 2>&1 || status=$?

  if [ "$status" -eq 0 ]; then
    harness run finish >/dev/null
  else
    # Its spend is recorded, and it stays unfinished so that the dashboard shows it as cut off.
    harness run usage >/dev/null
    echo "$strategy $seed: the agent exited with $status; see $home/output.txt" >&2
  fi
  return "$status"
}

launched=()
for seed in 0 1 2 3 4; do
  launch baseline claude claude-sonnet-4-6 "Work as you see fit." "$seed" &
  launched+=($!)
  launch profile-first claude claude-sonnet-4-6 "Profile before you change anything." "$seed" &
  launched+=($!)
  launch small-steps codex gpt-5.4 "Change one thing at a time." "$seed" &
  launched+=($!)
done

failed=0
for process in "${launched[@]}"; do
  wait "$process" || failed=1
done
echo "See the runs with: scorebench-dashboard serve $(printf %q "$reports")"
exit "$failed"

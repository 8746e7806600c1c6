# Run with `before` as the image is built, and with `after` once the agent has ended.
# It needs only what BusyBox has: an environment may lack git, and an agent may have upset it.
set -eu
export LC_ALL=C
cd /

list() { find code -name .git -prune -o "$@"; }
list_sums() { list -type f -exec sha256sum {} +; }

if [ "$1" = before ]; then
  list_sums >needleboard/before
  exit
fi

mkdir -p /logs/artifacts
cp needleboard/task.json /logs/artifacts/
[ "$2" = fix ] || exit 0

copy=$(mktemp -d)
list ! -type d -print0 >"$copy/paths"
list -type f -perm -100 -print0 >"$copy/executables"
list_sums >needleboard/after
list -type l -print >needleboard/changed
# With the old sums twice, only new ones are unique.
sort needleboard/before needleboard/before needleboard/after | uniq -u | cut -c 67- >>needleboard/changed

while IFS= read -r path; do
  case $path in */node_modules/* | */.venv/* | */__pycache__/*) continue ;; esac
  mkdir -p "$copy/${path%/*}"
  cp -P "$path" "$copy/$path"
done <needleboard/changed
cd "$copy"
tar -czf /needleboard/changes.tar.gz *
mv /needleboard/changes.tar.gz /logs/artifacts/

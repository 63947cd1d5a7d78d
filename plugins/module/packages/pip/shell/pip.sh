# Prints the folder, the metadata directories in it, and their dependencies. /dev/null makes grep name even a lone file.
fettle_pip_list_metadata() {
  packages=$1; printf '%s\n' "$packages"
  for entry in "$packages"/*.dist-info "$packages"/*.egg-info "$packages"/*.egg-link "$packages"/*.egg; do
    [ ! -e "$entry" ] || printf '%s\n' "$entry"
  done
  set -- "$packages"/*.dist-info/METADATA; [ ! -e "$1" ] || grep '^Requires-Dist:' /dev/null "$@"
  set -- "$packages"/*.egg-info/requires.txt; [ ! -e "$1" ] || grep . /dev/null "$@"; :
}

# Prints the name of its pip, then its metadata. An upgrade of the system leaves an older Python's packages behind, so a
# folder counts only if the environment's Python is a copy, or a link to the Python that the folder is named after.
fettle_pip_list_virtualenv() {
  venv=$1 home=; [ -e "$venv/bin/activate" ] || return 3
  for pip in pip3 pip ''; do [ ! -e "$venv/bin/$pip" ] || break; done; echo "$pip"
  [ ! -r "$venv/pyvenv.cfg" ] ||
    while read -r key _ value; do [ "$key" != home ] || home=$value; done <"$venv/pyvenv.cfg"
  for folder in "$venv"/lib*/*; do
    [ ! -h "$venv/bin/python" ] || [ "$venv/bin/python" -ef "$home/${folder##*/}" ] || continue
    fettle_pip_list_metadata "$folder/site-packages"
  done
}

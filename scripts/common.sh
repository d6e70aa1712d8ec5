# What ./dev and scripts/test share. The caller sets ROOT.
# shellcheck shell=bash

BUILDS=$ROOT/build
JOBS=${GES_JOBS:-$(getconf _NPROCESSORS_ONLN)}
export CMAKE_BUILD_PARALLEL_LEVEL=$JOBS

# Debian's Python modules are invisible to any other Python that comes first on PATH.
PYTHON=python3
if [[ -f /etc/debian_version ]]; then
    PYTHON=/usr/bin/python3
fi

# Prints the lines of packages.txt that have one of these uses, without the uses. The use `test` takes every line but
# the `optional` ones.
packages_for() {
    awk -v uses=" $* " '
        /^#/ || NF == 0 { next }
        {
            wanted = index(uses, " test ") && $NF != "optional"
            for (i = 2; i <= NF; i++) { wanted = wanted || index(uses, " " $i " ") }
            if (wanted) { print $1 }
        }' "$ROOT/scripts/packages.txt"
}

is_installed() {
    if [[ $1 =~ \((.+)\)$ ]]; then
        command -v "${BASH_REMATCH[1]}" > /dev/null
    else
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2> /dev/null) == installed* ]]
    fi
}

install_packages() {
    if ! command -v apt-get > /dev/null; then
        echo "There is no apt-get here, so the tools in scripts/packages.txt must already be installed." >&2
        return
    fi
    local package missing=()
    for package in $(packages_for "$@"); do
        is_installed "$package" || missing+=("${package%%(*}")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing ${missing[*]}" >&2
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=3 -o DPkg::Lock::Timeout=300)
    if ((EUID != 0)); then
        if ! command -v sudo > /dev/null; then
            echo "That needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    # One unreachable third-party source fails the update, but need not stop the installation.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

# configure FOLDER BUILD_TYPE [CMAKE_ARG...]
configure() {
    cmake -S "$ROOT" -B "$BUILDS/$1" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE="$2" "${@:3}"
}

# build FOLDER TARGET...
build() {
    cmake --build "$BUILDS/$1" --target "${@:2}"
}

# Run in ROOT, prints the project's own files whose names match a pattern, each followed by NUL.
project_files() {
    local pattern names=(-false)
    for pattern in "$@"; do
        names+=(-o -name "$pattern")
    done
    find . -mindepth 1 -type d \( -name 'build*' -o -name '.*' -o -name node_modules \) -prune \
        -o -type f \( "${names[@]}" \) -print0 | sort -z
}

# shellcheck shell=bash
# Finds or installs the programs that the other scripts need. Source it from the checkout's root.

TOOLS=$PWD/.tools
mkdir -p "$TOOLS/bin"
export PATH=$TOOLS/bin:$PATH:/usr/sbin
for folder in "$TOOLS"/conda/*/bin; do PATH=$PATH:$folder; done

say() { printf '==> %s\n' "$*" >&2; }
die() { say "$*"; exit 1; }
have() { command -v "$1" >/dev/null; }
is_root() { [ "$(id -u)" = 0 ]; }
conda_client() { command -v micromamba || command -v mamba || command -v conda; }

apt_install() {
    local as_root=()
    is_root || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    # shellcheck disable=SC2068 # one argument may name several packages
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $@ >&2
}

# conda_install NAME ARGUMENTS...: into a folder of its own, which needs no rights.
conda_install() {
    "$(conda_client)" create --quiet --yes --prefix "$TOOLS/$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# install PROGRAM DEBIAN_PACKAGE BREW_FORMULA CONDA_PACKAGE; `-` marks a source that will not do.
install() {
    local program=$1 debian=$2 brew=$3 conda=$4
    say "installing $program"
    have apt-get || debian=-
    if [ "$debian" != - ] && is_root; then
        apt_install "$debian"
    elif [ "$brew" != - ] && have brew; then
        brew install "$brew" >&2
    elif [ "$conda" != - ] && conda_client >/dev/null; then
        conda_install "conda/$program" "$conda"
        PATH=$PATH:$TOOLS/conda/$program/bin
    elif [ "$debian" != - ] && have sudo; then
        apt_install "$debian"
    else
        die "cannot install $program: put it on PATH, or install micromamba or Homebrew, and try again"
    fi
}

need() { have "$1" || install "$@"; }

need_compiler() {
    have cargo || die "Muster needs Rust 1.95 or later: https://rustup.rs"
    need cc build-essential - -
}

need_postgres() {
    local folder
    for folder in /usr/lib/postgresql/*/bin /usr/pgsql-*/bin /{opt/homebrew,usr/local}/opt/postgresql*/bin; do
        if [ -x "$folder/initdb" ]; then PATH=$PATH:$folder; fi
    done
    need initdb postgresql postgresql@17 postgresql
}

# need_postgres_release MAJOR: that release's programs, in $TOOLS/postgres-MAJOR/bin. They are not put on the PATH.
need_postgres_release() {
    local name=postgres-$1
    [ -x "$TOOLS/$name/bin/initdb" ] && return
    conda_client >/dev/null || die "cannot install Postgres $1: install micromamba, and try again"
    say "installing Postgres $1"
    if is_root; then
        # Root's Postgres runs under another account, which may not be able to enter the checkout.
        [ -x "/opt/muster-tools/$name/bin/initdb" ] || TOOLS=/opt/muster-tools conda_install "$name" "postgresql=$1"
        ln -sfn "/opt/muster-tools/$name" "$TOOLS/$name"
    else
        conda_install "$name" "postgresql=$1"
    fi
}

# go_unoptimised build|install ARGUMENTS...: servers for tests build much sooner this way.
go_unoptimised() { CGO_ENABLED=0 GOFLAGS="${GOFLAGS:-} '-gcflags=all=-N -l -dwarf=false' -ldflags=-s" go "$@"; }

# need_go_program PROGRAM MODULE@VERSION
need_go_program() {
    [ -x "$TOOLS/bin/$1" ] && return
    need go - go go-nocgo
    say "building $1"
    GOBIN=$TOOLS/bin go_unoptimised install "$2"
}

# need_go_tool PACKAGE VERSION: for one that `go install` refuses.
need_go_tool() {
    [ -x "$TOOLS/bin/${1##*/}" ] && return
    need go - go go-nocgo
    say "building $1"
    (
        cd "$(mktemp -d)" && export CGO_ENABLED=0
        go mod init tools && go get -tool "$1@$2"
        go_unoptimised build -o "$TOOLS/bin/" "$1"
    )
}

# need_python_packages NAME PACKAGE==VERSION...: an environment of that name in $TOOLS, last on the PATH.
need_python_packages() {
    local environment=$TOOLS/$1
    shift
    need python3 python3 python python
    # Only the modules that get imported are compiled, which is much quicker if they are kept.
    unset PYTHONDONTWRITEBYTECODE
    if [ "$(cat "$environment/installed" 2>/dev/null)" != "$*" ]; then
        say "installing $*"
        python3 -m venv --clear "$environment" || { apt_install python3-venv && python3 -m venv --clear "$environment"; }
        "$environment/bin/pip" install --quiet --no-compile --disable-pip-version-check "$@"
        echo "$*" >"$environment/installed"
    fi
    PATH=$PATH:$environment/bin
}

# The linters, what the Python package and its tests need, and what tests and benchmarks check Muster against.
need_python_tools() {
    need_python_packages python ruff==0.17.8 mypy==2.5.0 websockets==17.4 jsonschema==4.25.1 pyyaml==6.0.3 \
        numpy==2.4.6 scipy==1.17.1 cloudpickle==3.1.3 pandas==3.1.2 tomli-w==1.2.0 pyarrow==27.0.0 \
        matplotlib==3.11.2 pytest==9.2.0 ipykernel==7.4.0 nbclient==0.11.0 simpy==4.1.2 uv==0.14.0 \
        standardwebhooks==1.0.0
}

# need_npm_packages FOLDER
need_npm_packages() {
    need npm npm node nodejs
    [ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] ||
        npm ci --prefix "$1" --silent --no-audit --no-fund
}

# need_standard_library TARGET: where rustup cannot fetch it, it is built from conda-forge's sources.
need_standard_library() {
    local target=$1 version sysroot
    version=$(rustc --version | cut -d' ' -f2)
    sysroot=$TOOLS/$target-$version
    [ -d "$(rustc --print target-libdir --target "$target")" ] && return
    if [ ! -d "$sysroot" ]; then
        have rustup && rustup target add "$target" 2>/dev/null && return
        conda_client >/dev/null || die "cannot get the $target target: install rustup or micromamba"
        say "building the standard library for $target"
        conda_install rust-src --no-deps "rust-src=$version"
        local sources=$TOOLS/rust-src/lib/rustlib/src/rust/library built=$sysroot.new/lib/rustlib/$target/lib unwinding=
        [[ $target = wasm* ]] || unwinding=panic-unwind
        RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zforce-unstable-if-unmarked -Cembed-bitcode=yes" \
            cargo build --quiet --release --locked --target "$target" --package sysroot --features "$unwinding" \
            --target-dir "$TOOLS/rust-src/build" --manifest-path "$sources/Cargo.toml"
        mkdir -p "$built"
        cp "$TOOLS/rust-src/build/$target"/release/deps/*.{rlib,rmeta} "$built"
        [[ $target != *-windows-gnu ]] || for part in rsbegin rsend; do
            RUSTC_BOOTSTRAP=1 rustc -O --target "$target" --emit obj -o "$built/$part.o" "$sources/rtstartup/$part.rs"
        done
        mv "$sysroot.new" "$sysroot"
    fi
    export "CARGO_TARGET_$(tr a-z- A-Z_ <<<"$target")_RUSTFLAGS=--sysroot $sysroot"
}

need_wasm_target() { need_standard_library wasm32-unknown-unknown; }

# need_target TARGET: all that it takes to build for Windows or for ARM on x86-64 Debian.
need_target() {
    need_standard_library "$1"
    case $1 in
    x86_64-pc-windows-gnu) need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32 - - ;;
    aarch64-unknown-linux-gnu)
        need aarch64-linux-gnu-gcc "gcc-aarch64-linux-gnu libc6-dev-arm64-cross" - -
        export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
        ;;
    *) die "there is no recipe for $1" ;;
    esac
}

# binutils_of TARGET: what goes before `strip`.
binutils_of() {
    case $1 in
    "$(rustc --print host-tuple)") ;;
    x86_64-pc-windows-gnu) echo x86_64-w64-mingw32- ;;
    aarch64-unknown-linux-gnu) echo aarch64-linux-gnu- ;;
    esac
}

program_of() { [[ $1 = *-windows-* ]] && echo muster.exe || echo muster; }

#!/bin/sh
# Gives a kind node `sudo`, an editor, and the exam's settings for bash and vim.
program() {
    cat >"/usr/local/bin/$1"
    chmod +x "/usr/local/bin/$1"
}

# Everyone is root here.
program sudo <<'END'
#!/bin/sh
case $1 in -i | -s | su) exec bash -l ;; -E) shift ;; esac
exec env "$@"
END

# An editor takes a download, which a lab in which nobody opens one should not wait for.
for editor in vi vim nano; do
    program $editor <<'END'
#!/bin/sh
editor=${0##*/}
case $editor in nano) package=nano ;; *) package=vim ;; esac
if [ ! -x "/usr/bin/$editor" ]; then
    echo "Installing $package, which kind's nodes lack." >&2
    { apt-get -qq update && apt-get -qq install --no-install-recommends $package; } >/dev/null 2>&1 </dev/null || {
        echo "apt could not install it. Outside the node, \`podlab node NODE --edit FILE\` opens a file in your own editor." >&2
        exit 1
    }
fi
exec "/usr/bin/$editor" "$@"
END
done

mkdir -p /root
echo 'set expandtab tabstop=2 shiftwidth=2' >/root/.vimrc
echo 'alias k=kubectl' >>/root/.profile

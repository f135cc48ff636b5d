# The entry point: runs `open-terminal` with these arguments, as `user`, in that user's home.
set -eu
export HOME=/home/user USER=user

if [ "$(id -u)" = 0 ]; then
    # A folder that the engine made in order to mount it here belongs to root.
    chown user: "$HOME"
    exec setpriv --reuid user --regid user --init-groups --no-new-privs sh "$0" "$@"
fi

cd "$HOME"
if [ -e /opt/image/desktop.sh ]; then
    sh /opt/image/desktop.sh
fi
exec open-terminal "$@"

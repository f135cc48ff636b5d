# Starts the full image's screen, window manager and sound server, and returns when they answer.
set -eu

await() {
    timeout 60 sh -c "until $1 >/dev/null 2>&1; do sleep 0.1; done" || { echo "No answer to: $1" >&2; exit 1; }
}

# A container that is started again still has these.
rm -f /tmp/.X1-lock /tmp/.X11-unix/X1 /tmp/sound

Xvfb "$DISPLAY" -screen 0 1280x800x24 -nolisten tcp -nolisten local -noreset &
pulseaudio -n --exit-idle-time=-1 --use-pid-file=no \
    --load="module-null-sink sink_name=speakers" \
    --load="module-native-protocol-unix socket=/tmp/sound auth-anonymous=1 auth-cookie-enabled=0" &
await "xdotool getdisplaygeometry"
openbox &
await "xdotool get_num_desktops"
await "pactl info"

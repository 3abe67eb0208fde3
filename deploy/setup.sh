#!/bin/sh
# Sets up a Debian 12 box. Run it as root from /opt/pagetruth/source, with the settings in
# /etc/pagetruth/environment. It can be run again.
set -eu
cd "$(dirname "$0")/.."
venv=/opt/pagetruth/venv
state=/var/lib/pagetruth
[ "$PWD" = /opt/pagetruth/source ] || { echo "Unpack the source in /opt/pagetruth/source." >&2; exit 1; }
[ -f /etc/pagetruth/environment ] || { echo "Write /etc/pagetruth/environment first." >&2; exit 1; }

export DEBIAN_FRONTEND=noninteractive
apt-get -qq update
apt-get -qq -o DPkg::Lock::Timeout=300 install -y --no-install-recommends \
    chromium-headless-shell chromium-sandbox cron libatomic1 python3-venv \
    fontconfig fonts-liberation fonts-noto-cjk fonts-noto-color-emoji fonts-noto-core

id pagetruth >/dev/null 2>&1 || useradd --system --create-home --home-dir "$state" pagetruth
chown root:pagetruth /etc/pagetruth/environment
chmod 640 /etc/pagetruth/environment

/usr/bin/python3 -m venv "$venv"
"$venv/bin/pip" install --quiet '.[scrapyd]'
# Only its dependencies stay: an installed copy would hide every egg that is deployed.
"$venv/bin/pip" uninstall --quiet --yes pagetruth
rm -rf build pagetruth.egg-info
install -m 755 deploy/pagetruth /usr/local/bin/pagetruth

if [ ! -f /etc/scrapyd/scrapyd.conf ]; then
    install -D -m 640 -g pagetruth /dev/null /etc/scrapyd/scrapyd.conf
    password=$("$venv/bin/python" -c 'import secrets; print(secrets.token_hex(24))')
    sed "s|@PASSWORD@|$password|; s|@CORES@|$(nproc)|; s|@STATE@|$state|" deploy/scrapyd.conf \
        >/etc/scrapyd/scrapyd.conf
fi

install -m 644 deploy/systemd/* /etc/systemd/system/
systemctl enable scrapyd.service pagetruth-follow.timer
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload
    systemctl restart scrapyd.service pagetruth-follow.timer
fi

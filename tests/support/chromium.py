"""Finds a Chromium for the browser tests. As a program, has Playwright fetch one if need be."""

import shutil
import subprocess
import sys

NAMES = ("chromium", "chromium-browser", "google-chrome")
HOW_TO_GET_ONE = (
    "The browser tests need Chromium. Put one on PATH (on Debian: apt-get install chromium), "
    "or run: .venv/bin/playwright install --with-deps chromium"
)
# Chromium heeds only the last such list, so this one repeats what Playwright's turns off for
# steadiness and to stay off the network.
UNWANTED = """
    AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose PaintHolding HttpsUpgrades
    HttpsFirstBalancedModeAutoEnable LensOverlay MediaRouter OptimizationHints AimEnabled
    NetworkTimeServiceQuerying PreconnectToSearch AutofillServerCommunication Translate
    InitialWebUI WebUIReloadButton WebUIOmniboxPopup WebUIOmniboxAimPopup WebUIOmniboxFullPopup
    PreloadTopChromeWebUI SpareRendererForSitePerProcess RenderDocument BackForwardCache
    ProactivelySwapBrowsingInstance
"""
# Even headless, it draws and animates a window's toolbars, which costs more than the pages do.
LEAN = [
    f"--disable-features={','.join(UNWANTED.split())}",
    "--kiosk",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--wm-window-animations-disabled",
    "--animation-duration-scale=0",
    "--force-prefers-reduced-motion",
    # No page lives long enough to repay optimising its scripts.
    "--js-flags=--no-turbofan --no-maglev",
]


def on_path():
    return next(filter(None, map(shutil.which, NAMES)), None)


def fetch():
    command = [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]
    try:
        subprocess.run(command, capture_output=True, timeout=300, check=True)
    except subprocess.SubprocessError:
        print(HOW_TO_GET_ONE)


if __name__ == "__main__" and not on_path():
    fetch()

"""Line icons, each one SVG path on a 24 by 24 grid."""


def _circle(x: float, y: float, radius: float) -> str:
    arc = f"a{radius} {radius} 0 1 0"
    return f"M{x - radius} {y}{arc} {2 * radius} 0{arc} {-2 * radius} 0"


_RING = _circle(12, 12, 9)

PATHS = {
    "activity": "M3 12h4l3-7 4 14 3-7h4",
    "alert": "M12 4 2.5 20h19zM12 10v4M12 17v.1",
    "back": "M14 6l-6 6 6 6",
    "bell": "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 20.5h4",
    "box": "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
    "cable": "M4 4h5v5H4zM6.5 9v8a2.75 2.75 0 0 0 5.5 0V7a2.75 2.75 0 0 1 5.5 0v8M15 15h5v5h-5z",
    "calendar": "M4 6h16v14H4zM4 10h16M8 3v4M16 3v4",
    "camera": "M3 8h4l2-3h6l2 3h4v11H3z" + _circle(12, 13, 3.5),
    "chart": "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6",
    "check": "M5 12.5l4.5 4.5L19 7.5",
    "clock": _RING + "M12 7v5l3 2",
    "database": "M5 6c0-4 14-4 14 0s-14 4-14 0v12c0 4 14 4 14 0V6M5 12c0 4 14 4 14 0",
    "display": "M3 5h18v11H3zM12 16v4M8 20h8",
    "download": "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M4 20h16",
    "edit": "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
    "home": "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
    "inbox": "M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5",
    "info": _RING + "M12 11v5M12 8v.1",
    "key": _circle(8, 15, 4) + "M11 12l8-8M16 7l3 3",
    "laptop": "M5 6h14v10H5zM2 19h20",
    "light": "M9 17v-2a6 6 0 1 1 6 0v2zM10 21h4",
    "link": "M9 15l6-6M11 7l2-2a4.2 4.2 0 0 1 6 6l-2 2M13 17l-2 2a4.2 4.2 0 0 1-6-6l2-2",
    "list": "M9 6h11M9 12h11M9 18h11M4.5 6h.1M4.5 12h.1M4.5 18h.1",
    "log": "M6 3h9l4 4v14H6zM10 12h5M10 16h5",
    "menu": "M4 7h16M4 12h16M4 17h16",
    "message": "M4 5h16v11H10l-4 4v-4H4z",
    "mic": "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM6 11a6 6 0 0 0 12 0M12 17v4M9 21h6",
    "next": "M10 6l6 6-6 6",
    "pause": _RING + "M10 9v6M14 9v6",
    "play": "M8 5l11 7-11 7z",
    "plus": "M12 5v14M5 12h14",
    "printer": "M7 8V3h10v5M7 17H4V8h16v9h-3M7 13h10v8H7z",
    "refresh": "M19.5 14A7.75 7.75 0 1 1 19 8.5M20 4v5h-5",
    "scan": "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M8 9v6M12 9v6M16 9v6",
    "search": _circle(11, 11, 6.5) + "M16 16l4.5 4.5",
    "settings": "M4 7h9M18 7h2M4 17h2M11 17h9" + _circle(15.5, 7, 2.5) + _circle(8.5, 17, 2.5),
    "shield": "M12 3l7 3v6c0 4-3 7-7 9-4-2-7-5-7-9V6zM9 12l2 2 4-4",
    "sign-out": "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
    "speaker": "M6 3h12v18H6zM12 7v.1" + _circle(12, 14.5, 3),
    "tag": "M4 4h7l9 9-7 7-9-9zM8 8v.1",
    "trash": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
    "tripod": "M8 3h8v4H8zM12 7v14M12 10 6 21M12 10l6 11",
    "upload": "M12 16V5M7.5 9 12 4.5 16.5 9M4 20h16",
    "user": _circle(12, 8, 4) + "M4.5 20c1-7 14-7 15 0",
    "users": _circle(9, 8, 3.5) + "M2.5 20c.5-7 12.5-7 13 0M16 5c3 1 3 5 0 6M18 15c2 1 3 2 3.5 5",
    "x": "M6 6l12 12M18 6 6 18",
}

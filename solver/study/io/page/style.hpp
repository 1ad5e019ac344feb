#pragma once

namespace graphsolve {

inline constexpr const char* page_style = R"css(
body{font:15px/1.45 system-ui,sans-serif;color:#1d232a;background:#f3f4f6;margin:0 auto;padding:16px;max-width:1120px}
h1{font-size:22px;margin:8px 0;overflow-wrap:anywhere}
h2{font-size:16px;margin:0 0 10px}
main{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(100%,400px),1fr));gap:16px}
section{background:#fff;border:1px solid #dde1e6;border-radius:8px;padding:14px 16px;min-width:0}
section.wide{grid-column:1/-1}
.status{display:inline-block;margin:0 0 16px;padding:4px 12px;border-radius:6px;font-weight:600}
.good{background:#d9f2e0;color:#12522a}.doubtful{background:#fdf0cc;color:#634700}.bad{background:#fbdcdc;color:#861616}
dl{display:grid;grid-template-columns:auto 1fr;gap:3px 14px;margin:0}
dt,.note,figcaption,th{color:#59636e}
dd,li{margin:0;overflow-wrap:anywhere}
.note,figcaption{font-size:13px;margin:6px 0 0}
.whole{white-space:nowrap}
.warnings{margin:0;padding-left:20px}
.legend{list-style:none;display:flex;flex-wrap:wrap;gap:2px 14px;margin:6px 0 0;padding:0;font-size:13px}
.legend i{display:inline-block;width:14px;height:4px;margin-right:5px;vertical-align:middle}
.planes{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(100%,240px),1fr));gap:12px}
figure{margin:0;text-align:center}
img{max-width:100%;height:auto;vertical-align:bottom}
.ramp{height:12px;margin-top:10px;border-radius:2px}
.ends{display:flex;justify-content:space-between;font-size:13px}
.scroll{overflow-x:auto}
table{border-collapse:collapse;width:100%;font-size:13px;font-variant-numeric:tabular-nums}
th,td{text-align:left;padding:2px 12px 2px 0;border-bottom:1px solid #eceef1;white-space:nowrap}
pre{margin:0;font-size:13px;white-space:pre-wrap;overflow-wrap:anywhere}
svg{display:block;width:100%;max-width:560px;margin:auto;font-size:12.5px;fill:#1d232a}
.middle{text-anchor:middle}.end{text-anchor:end}.faint{fill:#59636e}.keyword{font-weight:600;fill:#2c5f8e}
.grid{stroke:#e3e6ea}.tolerance{stroke:#b3402a;stroke-dasharray:5 4}.edge{stroke:#8a949e}
.series{fill:currentColor}.series polyline{fill:none;stroke:currentColor;stroke-width:1.8;stroke-linejoin:round}
.series:hover polyline{stroke-width:4}
.bar{fill:#355f8d}.node{fill:#fff;stroke:#8a949e}.other{fill:#fdf6e3}.gap{fill:#eceef1}
.loop{fill:#355f8d14;stroke:#355f8d}
@media (max-width:480px){body{font-size:14px;padding:8px}section{padding:10px}h1{font-size:18px}}
)css";

}  // namespace graphsolve

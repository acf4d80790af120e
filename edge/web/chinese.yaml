# The console's English wording, and its Chinese. A test finds wording that is missing or unused.

# Everywhere
Screen: 筛查
Lots: 批次
History: 历史记录
Suppliers: 供应商
Calibrate: 校准
Collect: 采集
Health: 设备状态
Simulated: 模拟
This page cannot be shown: 无法显示此页
The station is not answering.: 工作站无响应。
The station is stopping.: 工作站正在停止。
The references are missing or out of date. Calibrate first.: 参比缺失或已过期，请先校准。
The station reports a fault. See Health.: 工作站报告故障，请查看设备状态。
Live view: 实时画面
No live picture: 无实时画面
Camera: 相机
Scanner: 光谱扫描仪
Stage: 位移台
Radiometer: 辐射计
Older: 更早的记录

# Verdicts
Pass: 通过
Fail: 不通过
Review: 待复核
Invalid: 测量无效
Not screened: 未筛查
Incomplete: 未完成
Go on to the next tray.: 请继续下一盘。
Hold the goods and send a sample to the lab.: 请暂扣货物，取样送检。
This says nothing about the goods. Mend the cause and scan again.: 此结果不反映货物质量，请排除原因后重新扫描。
Use the manual procedure.: 请按人工流程检验。
"{herb}, confidence {share:.0%}": "{herb}，置信度 {share:.0%}"
Adulterant at most {high:.1f}%: 掺伪物不超过 {high:.1f}%
Adulterant {pct:.1f}% ({low:.1f} to {high:.1f}): 掺伪物 {pct:.1f}%（{low:.1f}～{high:.1f}）

# Screen
One tray, no lot: 单盘筛查
Scan or type a lot number: 扫描或输入批号
Continue: 继续
Lots in hand: 进行中的批次
Latest trays: 最近的样品盘
No lot is waiting. Open one when a delivery arrives.: 暂无进行中的批次。到货后请新建批次。
Ready: 就绪
Declare the tray, then place it under the camera.: 请先申报，再将样品盘放到相机下。
Load the tray, then scan the label or press the button.: 放好样品盘后，扫描包件标签或按“开始筛查”。
Place the tray: 请放置样品盘
Measuring: 正在测量
Not scanned: 未扫描
No connection: 连接中断
Sack: 件号
Sack {sack}: 第 {sack} 件
Reason for the retest: 复测原因
Another portion of the sack: 同一包件的另一份样品
The tray was badly loaded: 装盘不规范
The wrong sack was sampled: 取样包件有误
Asked for by quality control: 质量部门要求复测
Declared product: 申报品名
"None: identify only": 不申报，仅识别
Next simulated tray: 下一盘模拟样品
Genuine: 正品
Substituted: 伪品
Mixed: 局部掺杂
Borderline: 临界样品
Unknown material: 未知物料
Empty: 空盘
Declare: 申报
Screen now: 立即筛查
Screen the tray: 开始筛查
Finish the lot: 完成本批
Whole lot: 整批
Same tray: 重复样品
Repeated tray: 重复样品
This retest gave “{verdict}”, but an earlier hold stands.: 本次复测结果为“{verdict}”，但此前的判定仍然有效。
This tray was scanned for sack {sack}.: 此盘样品已用于第 {sack} 件。
Load a tray from this sack and scan again.: 请从本件重新取样后再扫描。
Why?: 查看依据
"No tray can trigger itself: that needs `run` and a `trigger`.": 未启用自动触发：需要运行 `run` 并配置 `trigger`。

# Evidence
Tray {seq}: 第 {seq} 盘
This tray: 本盘样品
Nearest references: 最相近的对照样品
distance {distance:.2f}: 距离 {distance:.2f}
Most alike: 最相似的品种
Adulteration map: 掺伪分布图
At the limit: 达到限量
Twice the limit: 限量的 2 倍
Four times: 4 倍及以上
Unlike the references: 与对照样品不符
Adulterant, with its 95% interval: 掺伪物含量及其 95% 区间
Limit {pct:g}%: 限量 {pct:g}%
Reflectance by wavelength (nm): 反射率－波长（nm）
Genuine range: 正品范围
No picture or spectrum is stored for this tray.: 此盘没有保存图像或光谱。
"Retest: {reason}": 复测：{reason}
Time: 时间
Models: 模型
Calibration: 校准记录
Result id: 结果编号
There is no such result.: 没有这条结果。

# Lots
Lot: 批号
Lot {lot}: 批次 {lot}
Lot number: 批号
Open a lot: 新建批次
Open the lot: 建立批次
Find: 查找
Product: 品名
Supplier: 供应商
Supplier's lot: 供应商批号
Supplier's lot (optional): 供应商批号（选填）
Operator: 操作员
Operator (optional): 操作员（选填）
Sacks: 件数
Opened: 建立时间
Progress: 进度
Verdict: 判定
No lots yet.: 暂无批次。
"{done} of {required} sacks": 已完成 {done} / {required} 件
Sampling plan: 取样方案
Every sack: 逐件筛查
Chinese Pharmacopoeia: 《中国药典》
WHO: 世界卫生组织
USP: 《美国药典》
The surest: 最为可靠
A random draw: 随机抽取
"Opens {opened} of {sacks}.\nChance of opening one bad sack: {pct:.3g}%": "{sacks} 件中取 {opened} 件。\n仅一件有问题时的抽中概率：{pct:.3g}%"
Chance of opening one bad sack: 单件问题包件的抽中概率
Screen every sack of precious herbs and of doubtful suppliers. If a drawn sack is held, every sack is screened.: 贵重药材和来源存疑的货物应逐件筛查。抽中的包件一旦被暂扣，即改为逐件筛查。
A sack is held, so every sack must now be screened.: 已有包件被暂扣，本批须逐件筛查。
The same supplier's lot was also opened as {lots}.: 同一供应商批号还建立过批次：{lots}。
Another sack's tray was scanned for sack {sacks}.: 第 {sacks} 件扫描的是其他包件的样品。
"Trays that name this lot but none of its sacks: {count}. They can hold it, but not pass it.": 有 {count} 盘标注了本批号，但不属于任何包件。这些结果可使本批被暂扣，但不能使其通过。
All trays: 全部样品盘
Screen trays: 继续筛查
Report: 报告
Decision: 处置决定
Decide: 作出决定
Change the decision: 更改决定
Your name: 姓名
Reason: 理由
Release: 放行
Reject: 拒收
Released: 已放行
Rejected: 已拒收
"Station's verdict at the time: {verdict}": 当时工作站的判定：{verdict}
No decision yet. The station screens; a person releases.: 尚未作出决定。工作站只作筛查，放行须由人员决定。
Lab findings: 实验室结果
No lab finding yet.: 暂无实验室结果。
Add a lab finding: 录入实验室结果
Finding: 结论
Conforms: 符合规定
Does not conform: 不符合规定
Lab method: 检验方法
Entered by: 录入人
Report number (optional): 报告编号（选填）
Sack (optional): 件号（选填）
Adulterant, % (optional): 掺伪物含量 %（选填）
Adulterant {pct:g}%: 掺伪物 {pct:g}%
Note (optional): 备注（选填）
Save the finding: 保存结果
A lot needs a number, a product and a supplier.: 请填写批号、品名和供应商。
"The station has no product {product}. It has: {known}.": 工作站没有品名 {product}。现有品名：{known}。
A lot has 1 to {most} sacks.: 每批件数须在 1 至 {most} 之间。
Lot {lot} has already been opened.: 批次 {lot} 已经建立。
No lot {lot} has been opened.: 没有批次 {lot}。
Lot {lot} has been decided and takes no more trays.: 批次 {lot} 已作出处置决定，不能继续筛查。
Lot {lot} is open, so write it with just those capitals.: 批次 {lot} 已建立，请按此大小写输入批号。
Lot {lot} is {product}, so declare that.: 批次 {lot} 的品名是 {product}，请按此申报。
Sack {sack} has been screened. A retest needs a reason.: 第 {sack} 件已筛查，复测须注明原因。
Lot {lot} has sacks 1 to {sacks}, and “{sack}” is not one of them.: 批次 {lot} 的件号为 1 至 {sacks}，“{sack}”不属于本批。
A decision needs the name of the person who takes it.: 请填写决定人的姓名。
Changing a decision needs a reason.: 更改决定须注明理由。
Lot {lot} has no clear pass, so a release needs a reason.: 批次 {lot} 未明确通过，放行须注明理由。
A lab finding needs its method and the person who enters it.: 请填写检验方法和录入人。

# History and trends
Export CSV: 导出 CSV
All: 全部
From: 起始日期
To: 截止日期
Search: 查询
Found: 测得结果
No result matches.: 没有符合条件的结果。
Trays judged: 已判定盘数
Trays held: 暂扣盘数
Share held: 暂扣比例
Mean adulterant: 平均掺伪物含量
Trends appear once a lot has been screened.: 筛查批次后即可查看趋势。
Trays held, % by month: 每月暂扣比例（%）
Mean adulterant, % by month: 每月平均掺伪物含量（%）
Trays judged by month: 每月判定盘数

# Report
Screening report: 筛查报告
Back to the lot: 返回批次
Download: 下载
Print: 打印
"Simulated: these results come from simulated or replayed instruments and say nothing about real goods.": 模拟数据：以下结果来自模拟或回放的仪器，不反映任何实物的质量。
"The lot is incomplete. Sacks still to be screened: {count}.": 本批尚未完成，还有 {count} 件待筛查。
"Drawn at random with seed {seed}: sacks {sacks}.": 随机抽取（种子 {seed}）：第 {sacks} 件。
What was not tested: 未检项目
Pesticides, heavy metals, sulfur dioxide, mycotoxins, microbes and the content of active constituents were not tested. The station sees only the surface of the portion on the tray, and only the checks that its models make. A pass is not a release.: 未检测农药残留、重金属、二氧化硫、真菌毒素、微生物及有效成分含量。工作站只检测盘中样品的表面，且仅限于所用模型的检查项目。通过筛查不等于放行。
"Sacks without a valid tray of their own: {count} of {sacks}.": "{sacks} 件中有 {count} 件没有本件的有效测量。"
Evidence for held trays: 暂扣样品的判定依据
Pictures of later trays are left out here, and can be seen on the station.: 其余样品盘的图像未列入本报告，可在工作站上查看。
"Not booked to the opened lot: it can hold the lot, but not pass it.": 未计入已建立的批次：可使本批被暂扣，但不能使其通过。
Models and references: 模型与参比
Station: 工作站
Software: 软件
Model: 模型
Report written: 报告生成时间
Checked by: 复核人
Date: 日期

# Calibrate
References taken at {time} are in force.: "{time} 采集的参比有效。"
The references are missing or out of date.: 参比缺失或已过期。
No instrument of this station needs a reference.: 本工作站的仪器无需参比。
Dark: 暗参比
White: 白参比
Done: 已完成
Let the lamp warm up. Cap the radiometer, and the scanner unless it has a shutter.: 待光源预热后，盖上辐射计；扫描仪若无快门也须盖上。
Take the dark: 采集暗参比
Take the caps off, and lay the clean white tile under every instrument.: 取下遮光盖，将洁净的白板放在各仪器下方。
"The lamp or tile is new: make this the baseline": 已更换光源或白板：将本次设为基线
Later references will be compared with this one. Is the tile clean, and has quality control agreed?: 今后的参比都将与本次比较。白板是否洁净？质量部门是否已同意？
Take the white: 采集白参比
Control samples: 质控样
Load the genuine control. It must pass.: 放入正品质控样，结果应为通过。
Scan the genuine control: 扫描正品质控样
"Genuine control:": 正品质控样：
Now load the spiked control of {product}. It must not pass.: 请放入{product}的掺伪质控样，结果不得为通过。
Scan the spiked control: 扫描掺伪质控样
The spiked control must directly follow the genuine one. Start again.: 掺伪质控样须紧接正品质控样扫描，请重新开始。
The controls are good.: 质控合格。
The controls of {products} failed. Nothing passes until they are good.: "{products}的质控不合格。质控合格前，任何样品都不会通过。"
The last {count} passes are in doubt. See History.: 最近 {count} 条通过结果存疑，请查看历史记录。
Scanner white, counts by wavelength: 扫描仪白参比：计数－波长
Scanner dark, counts by wavelength: 扫描仪暗参比：计数－波长
Scanner white, counts along the line: 扫描仪白参比：沿扫描线的计数
Radiometer white by wavelength: 辐射计白参比：信号－波长
Radiometer dark by wavelength: 辐射计暗参比：信号－波长
Camera white across the tile: 相机白参比：白板横向亮度
Latest: 最近一次
Baseline: 基线

# Health
The station is ready.: 工作站已就绪。
The station needs attention.: 工作站有故障待处理。
Instruments: 仪器
Working: 正常
Fault: 故障
References: 参比
"{minutes:.0f} min old": "{minutes:.0f} 分钟前"
None failed: 无不合格
Failed: 不合格
Delivery of results: 结果发送
MQTT broker: MQTT 服务器
Not in use: 未使用
Connected: 已连接
Not connected: 未连接
Waiting to be sent: 待发送
Refused by the broker: 被服务器拒收
Stored results: 已存结果
Computer: 主机
Free disk: 磁盘可用空间
Running for: 已运行
"{hours:.1f} h": "{hours:.1f} 小时"
Highest temperature: 最高温度
Usual time per tray: 每盘通常用时
Slowest 1% of trays: 最慢 1% 的用时
Products: 品名数

# Collect
Collect references: 采集对照样品
Herb: 药材
Leaf: 叶片
Powder blend: 粉末混合样
Product id: 品名代码
Source lot: 来源批号
Genuine, g: 正品质量（克）
Adulterant, g: 掺伪物质量（克）
Weigh both parts and mix well. Make blends from several lots, most of them near the limit.: 分别称量后充分混匀。请用多个批次配制，多数配比应接近限量。
"Use only authenticated material: a supplier's label is not proof. Fill the tray anew each time, from ten lots or more if you can.": 只能使用经鉴定的样品，供应商标签不能作为依据。每次须重新装盘，尽量取自十个以上批次。
Capture the tray: 采集此盘
Last capture: 最近一次采集
Remove it: 删除
Remove {file} for good?: 永久删除 {file}？
Only the last capture can be removed.: 只能删除最近一次采集。
Collected: 已采集
"Trays: {trays} · Lots: {lots}": "{trays} 盘 · {lots} 个批次"
Nothing yet.: 暂无。
"When there are enough, a model is trained with:": 样品足够后，用以下命令训练模型：
Enrol: 加入模型
"{model} has been in use since {time}.": "{model} 自 {time} 起启用。"
Step back: 回退到上一个模型
Go back to the model that was in use before?: 回退到此前使用的模型？
No model has been activated, so there is no step back.: 尚未启用过新模型，无法回退。
The station uses the models that it was set up with. Enrolling a herb makes a new model, which is used once you activate it.: 工作站正在使用初始配置的模型。加入药材会生成新模型，启用后才会生效。
A reference tray needs its id and its lot.: 请填写品名代码和来源批号。
“{label}” cannot be an id. Use a few letters, digits, spaces and hyphens.: “{label}”不能用作代码。请使用简短的文字、数字、空格和连字符。
The lot number is too long for the name of a folder.: 批号过长，不能用作文件夹名。
A blend needs both masses. Enter 0 for what is not in it.: 混合样须填写两项质量，不含的成分请填 0。
Neither mass can be negative, and one must be above 0.: 质量不能为负，且至少一项大于 0。
Only a powder is collected as a blend of two masses.: 只有粉末才按两项质量采集混合样。
A new model with {herb} is ready, and not yet in use.: 含{herb}的新模型已生成，尚未启用。
Its trays that pass, each left out in turn: 逐一留出验证时通过的盘数
Other samples that would pass as it: 会被误判为该品种的其他样品
It will be identified, but cannot pass yet. Collect more trays from more lots.: 该品种可被识别，但暂不能判为通过。请从更多批次采集样品。
Activate: 启用
The models have changed meanwhile. Enrol the herb again.: 模型已发生变化，请重新加入该药材。
Enrolling needs a herb model trained on your own photos, and this station has none. Collect two herbs or more, and run `edge-cli train herb` on them once.: 加入药材需要一个用自有照片训练的药材模型，本工作站还没有。请先采集至少两种药材，并运行一次 `edge-cli train herb`。

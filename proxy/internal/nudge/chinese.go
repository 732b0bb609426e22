package nudge

import "regexp"

// chineseWork has the verbs that can announce a step with no word of intent before them, in simplified and traditional characters.
const chineseWork = `看 查 检 檢 读 讀 搜 找 改 修 写 寫 创建 創建 建立 新建 添加 加 删 刪 移 更新 运行 運行 执行 執行 跑 试 試 验证 驗證 确认 確認
	安装 安裝 构建 構建 编译 編譯 实现 實現 實作 重构 重構 处理 處理 分析 定位 替换 替換 换 換 调整 調整 生成 配置 设置 設定 启动 啟動 重启
	打开 打開 清理 补 補 提交 合并 合併 应用 應用 撤销 恢复 列出 获取 獲取 了解 探索 对比 复现 调用 拆分 整理 优化 優化 初始化 下载 排查
	开始 開始 继续 繼續 测试 測試 打印 阅读 编写 编辑 編輯 迁移 遷移 注册 註冊 接入 接到 追踪 重命名 导入 导出 引入 封装 提取 抽取 升级 部署
	回滚 复制 拉取 切换 去掉 增加 完善 解决 调试 统计 梳理 弄清 刷新 重试`

// chineseSpeech has the verbs that follow a word of intent and yet are no step.
const chineseSpeech = `知道 总结 總結 解释 解釋 说 說 讲 介绍 回答 举 强调 指出 提醒 承认 补充一[点句] 意外 惊讶 担心 困惑 负责 等 停 保持 保留 记住 注意 尽量 不 没 沒`

func chinese() language {
	const (
		clause = `(?:^|[，,；;：:—…] ?)(?:那么?|所以|因此|好的?)?`
		next   = `(?:现在|現在|接下来|接下來|下面|接着|接著|下一步|然后|然後|首先|最后|最後)`
		// intends may be followed by any verb, and may only by a known one.
		intends = `(?:[让讓]我[们們]?|我[们們]?(?:` + next + `|来|來|先|再|将|將|去|打算|准备|準備|马上|馬上|立即|这就|這就|重新|继续|繼續|开始|開始|正在))`
		may     = `我[们們]?(?:会|會|要|得|还[需得要]|需要|应该|直接|逐|一[并起]|统一|把|从|对|用)`
		// within stays inside one clause.
		within = `[^，,；;：:]*?`
	)
	work := anyOf(chineseWork)
	return language{
		announcements: patterns(
			clause+next+`?[，,]?`+intends+`.`,
			clause+next+`?[，,]?`+may+within+work+`[^，,]*(?:$|[，,][^我]*$)`,
			clause+next+`[，,]?我`+within+work,
			clause+`我`+work+`[^，,]*$`,
			clause+`我`+within+`(?:一下|看看|试试|試試|一次|一遍)[^，,]*$`,
		),
		notASteps: patterns(
			`我[们們]?(?:来|來|先|再|简单|暂时|暫時|就|将|会|要|得|也)*`+anyOf(chineseSpeech),
			// The step is done.
			`我(?:已|刚|认为|觉得|建议)|我[^，,]*`+work+`[^，,。]?[了过]|`+work+`(?:完|好|到|过)了[^，,]*$|我[^，,]*(?:了|已经[^，,]*)[。！]?$`,
			// The step is for another day, or waits for something.
			`^(?:等|如果|假如|要是|若|一旦|只要|待)|[^最然]后[，,]?我|[你您][^，,]*[，,]我(?:就|再|来)|我[^，,]*才能`,
			`我[^，,]*[都总]会|每次|以后|以後|今后|下次|将来|稍后|明天|后续|下一个 ?pr|即可|就行|就可以|就能`,
		),
		fragments: patterns(
			`^`+next+`[，,：:]?(?:来|來|就|再|先|开始|開始|继续|繼續|需要|重新|[把给为在用]`+within+`)*`+work,
			clause+`(?:接下来|接下來|下一步|现在|現在|下面|接着|接著)(?:来|來|就|去|再|先|一起|一并|开始|開始|把`+within+`)*`+work,
			clause+`(?:继续|繼續|开始|開始|马上|馬上)(?:`+work+`|下一)`,
			clause+`正在`+within+work,
			clause+`先`+within+work+within+`(?:一下|看看?|下)`,
			clause+`从`+within+`开始[。！]?$`,
			clause+`(?:重新|再)`+work+within+`一[次遍下][。！]?$`,
			clause+work+within+`(?:(?:试试|試試|看看)[。！]?|[：:])$`,
		),
		statement: regexp.MustCompile(`你|您|的[。！]?$|` + anyOf(`可以 会 會 [^功性]能 已 了 正常 通过 成功 完成 如下 结果[：:] 下面是 只[需要] 时间 速度 每[天次个]
			默认 自动 不再 都 加油`) + `[^，,]*$`),
		handOvers: patterns(
			// Offers and requests
			`[请請](?:[你您告确確提把将先问問在]|稍|随时|选择)|(?:通知|叫|告诉|告訴|发给|發給)我|[贴发传]过来|需要我|随时|隨時`,
			// Questions
			`要不要|[吗嗎](?:[？?。]|$)|[你您][^。！\n]*[？?]`,
			// Waiting
			`如果[你您需]|如[有需]|若[你您需]|的[话話]|等[你您待]|需要[你您]|[你您](?:确认|確認|同意|批准|决定|觉得|希望|想|需要)|(?:确认|確認|同意|批准)[之以]?[后後]|停在这|到这里`,
			// Refusals
			`(?:不能|无法|無法)(?:帮|幫|协助|提供|继续|繼續)|被拒[绝絕]`,
		),
		reports:  regexp.MustCompile(`(?m)^(?:#+ *)?\p{Han}{0,4}(?:总结|總結|小结)[：:]?$|任[务務]已?(?:全部)?完成|全部完成`),
		promises: regexp.MustCompile(`^(?:明白|了解|知道了|记住了|有道理|收到)了?[，。！,]我[会會][^。：]*。?$`),
		atOnce:   regexp.MustCompile(`现在|現在|先|马上|馬上|立即|这就|這就`),
		holdBacks: patterns(
			`先(?:不要|别|別|不用)|(?:不要|别|別)(?:动手|動手|(?:执行|運行|运行|修改|改动|调用)任何)`,
			`只(?:需要?|要)?(?:告诉|告訴|说|說|解释|回答|回复|给出?方案)|等我(?:确认|確認|回复|同意)|先问我|翻译|翻譯`,
		),
	}
}

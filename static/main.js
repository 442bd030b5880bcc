// The entry point. Imports run main → controls → views → map → components → store → lib.

import { startSpecimens } from "./components/specimens.js";
import { startFileDrop } from "./controls/file_drop.js";
import { startMapOptions } from "./controls/map_options.js";
import { startMapSummary } from "./controls/map_summary.js";
import { startMenu } from "./controls/menu.js";
import { startPanel } from "./controls/panel.js";
import { startPathStrip } from "./controls/path_strip.js";
import { startSampleSettings } from "./controls/sample_settings.js";
import { startSearch } from "./controls/search.js";
import { startStatus } from "./controls/status.js";
import { startTextInputs } from "./controls/text_input.js";
import { startThresholdSlider } from "./controls/threshold_slider.js";
import { startMap } from "./map/map.js";
import { startEffects } from "./store/effects.js";
import { startFontUpload } from "./store/font_upload.js";
import { startTheme } from "./store/theme.js";

startEffects();
startTheme();
startFontUpload();
startMap();
startMapSummary();
startMapOptions();
startSpecimens();
startSampleSettings();
startStatus();
startThresholdSlider();
startTextInputs();
startSearch();
startPathStrip();
startFileDrop();
startMenu();
startPanel();

; Installs for the current user. build.sh defines the names in ${}.
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
; The dictionary spans a whole program, so that its near-identical twin costs almost nothing.
SetCompressor /SOLID lzma
SetCompressorDictSize 64

!include MUI2.nsh
!include FileFunc.nsh
!include LogicLib.nsh
!include packaging/windows/path.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\${NAME}"

Name "${NAME}"
OutFile "${OUTPUT}"
BrandingText "${NAME} ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

VIProductVersion "${NUMERIC}"
VIAddVersionKey ProductName "${NAME}"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey FileDescription "${NAME} Setup"
VIAddVersionKey LegalCopyright "MIT licence"

!define MUI_ICON assets/icon.ico
!define MUI_UNICON assets/icon.ico
!define MUI_WELCOMEFINISHPAGE_BITMAP "${PICTURE}"
!define MUI_FINISHPAGE_TITLE "${NAME} is installed"
!define MUI_FINISHPAGE_TEXT "${SUMMARY}.$\r$\n$\r$\n${NAME} lives in the notification area, beside the clock. In a new terminal, the command is patchbay."
!define MUI_FINISHPAGE_RUN "$INSTDIR\patchbayw.exe"
!define MUI_FINISHPAGE_RUN_TEXT "Open ${NAME}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Codex goes back to its previous provider. Your ${NAME} settings and keys are kept."
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Runs the installed program with no console, and leaves its exit code in $0.
!macro Patchbay arguments
  nsExec::ExecToLog '"$INSTDIR\patchbay.exe" ${arguments}'
  Pop $0
!macroend

; Codex may start Patchbay again at any moment. A running program cannot be
; deleted or overwritten, but it can be moved out of the way.
!macro Retire program
  Delete "$INSTDIR\${program}"
  ${If} ${FileExists} "$INSTDIR\${program}"
    GetTempFileName $0
    Delete $0
    Rename "$INSTDIR\${program}" $0
  ${EndIf}
!macroend

Section
  ${If} ${FileExists} "$INSTDIR\patchbay.exe"
    DetailPrint "Waiting for the running ${NAME} to finish"
    !insertmacro Patchbay quit
  ${EndIf}
  !insertmacro Retire patchbay.exe
  !insertmacro Retire patchbayw.exe

  SetOutPath $INSTDIR
  File "${FILES}/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "$INSTDIR\patchbayw.exe" "" "" "" "" "" "${SUMMARY}"
  !insertmacro AddToPath $INSTDIR

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "${NAME}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\patchbayw.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
  ${GetSize} $INSTDIR /S=0K $0 $1 $2
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize $0
SectionEnd

Section Uninstall
  !insertmacro Patchbay uninstall
  ${If} $0 != 0
    SetDetailsView show
    MessageBox MB_YESNO|MB_ICONEXCLAMATION "Codex's config.toml could not be restored; the details say why. Uninstall anyway?" /SD IDYES IDYES +2
    Abort
  ${EndIf}

  !insertmacro RemoveFromPath $INSTDIR
  Delete "$SMPROGRAMS\${NAME}.lnk"
  !insertmacro Retire patchbay.exe
  !insertmacro Retire patchbayw.exe
  Delete "$INSTDIR\LICENSE.txt"
  Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd

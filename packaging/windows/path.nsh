; Edits the user's PATH. NSIS's own strings would cut a long one short, so it is
; held in a raw buffer.

!include WinMessages.nsh

!define PATH_VALUE 'p 0x80000001, w "Environment", w "Path"' ; under HKEY_CURRENT_USER

; Leaves ";PATH;" at $1, and in $3 the place of ";folder;" in it, or 0.
; $2 is 0 unless PATH exists and cannot be read.
!macro FindInPath folder
  System::Alloc 70000
  Pop $1
  System::Call 'kernel32::lstrcpyW(p r1, w ";")'
  IntPtrOp $3 $1 + 2
  ; The flags take either kind of string, unexpanded.
  System::Call 'advapi32::RegGetValueW(${PATH_VALUE}, i 0x10000006, p 0, p r3, *i 65536) i .r2'
  ${IfThen} $2 = 2 ${|} StrCpy $2 0 ${|} ; there is no PATH yet
  System::Call 'kernel32::lstrcatW(p r1, w ";")'
  StrCpy $4 ";${folder};"
  System::Call 'shlwapi::StrStrIW(p r1, w r4) p .r3'
!macroend

; Stores the text at $1, less the semicolons at its ends, as an expandable string.
!macro StorePath
  System::Call 'shlwapi::StrTrimW(p r1, w ";")'
  System::Call 'kernel32::lstrlenW(p r1) i .r2'
  IntOp $2 $2 + 1
  IntOp $2 $2 * 2
  System::Call 'advapi32::RegSetKeyValueW(${PATH_VALUE}, i 2, p r1, i r2)'
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

!macro AddToPath folder
  !insertmacro FindInPath "${folder}"
  ${If} $2 = 0
  ${AndIf} $3 P= 0
    StrCpy $4 "${folder}"
    System::Call 'kernel32::lstrcatW(p r1, w r4)'
    !insertmacro StorePath
  ${EndIf}
  System::Free $1
!macroend

!macro RemoveFromPath folder
  !insertmacro FindInPath "${folder}"
  ${If} $2 = 0
  ${AndIf} $3 P<> 0
    StrLen $4 ";${folder}"
    IntOp $4 $4 * 2
    IntPtrOp $4 $3 + $4
    System::Call 'kernel32::lstrlenW(p r4) i .r2'
    IntOp $2 $2 + 1
    IntOp $2 $2 * 2
    System::Call 'kernel32::RtlMoveMemory(p r3, p r4, p r2)'
    !insertmacro StorePath
  ${EndIf}
  System::Free $1
!macroend

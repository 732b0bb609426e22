#import <Cocoa/Cocoa.h>

#include "_cgo_export.h"

// systray owns the application's delegate, so the event is taken directly.
@interface PatchbayReopenHandler : NSObject
@end

@implementation PatchbayReopenHandler
+ (void)handleEvent:(NSAppleEventDescriptor *)event withReplyEvent:(NSAppleEventDescriptor *)reply {
	patchbayReopened();
}
@end

void patchbayWatchReopen(void) {
	dispatch_async(dispatch_get_main_queue(), ^{
		[[NSAppleEventManager sharedAppleEventManager] setEventHandler:[PatchbayReopenHandler class]
		                                                   andSelector:@selector(handleEvent:withReplyEvent:)
		                                                 forEventClass:kCoreEventClass
		                                                    andEventID:kAEReopenApplication];
	});
}

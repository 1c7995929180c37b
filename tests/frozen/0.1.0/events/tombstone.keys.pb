ò
acmekkkkkkkkkkkkkkkk 